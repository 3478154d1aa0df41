import { expect, test, vi } from "vitest";
import type { ChannelEvents } from "./channel.ts";
import { EarlyChannel } from "./early-channel.ts";

function started() {
  let worker!: ChannelEvents;
  const early = new EarlyChannel((events) => {
    worker = events;
    return { name: "worker", send() {}, hold() {}, kill() {} };
  });
  return { early, worker, pool: { message: vi.fn(), output: vi.fn(), exit: vi.fn() } };
}

test("a pool hears what an early worker has said, once it has the channel", async () => {
  const { early, worker, pool } = started();
  worker.message({ t: "loaded", module: "first" });
  expect(early.take(pool)?.name).toBe("worker");
  worker.message({ t: "loaded", module: "second" });
  expect(pool.message).not.toHaveBeenCalled();
  await Promise.resolve();
  expect(pool.message.mock.calls.map(([{ module }]) => module)).toEqual(["first", "second"]);
});

test("an early worker that has ended is given to no pool", () => {
  const { early, worker, pool } = started();
  worker.exit("was killed by SIGKILL.");
  expect(early.take(pool)).toBeUndefined();
});
