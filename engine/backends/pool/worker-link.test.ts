// The races of a batch that real workers meet too rarely to test: here the test plays the worker.
import { expect, test } from "vitest";
import { until } from "../../../test/workspace.ts";
import { Batch } from "./batch.ts";
import { WorkerLink } from "./worker-link.ts";

function batchOfThree() {
  const sent: any[] = [];
  const told: string[] = [];
  let say: any;
  const spawn = (events: any) => {
    say = events.message;
    return { name: "worker", send: (message: any) => sent.push(message), hold() {}, kill() {} };
  };
  const link = new WorkerLink(spawn, { dir: "", traceId: "", spanPrefix: "" }, "");
  say({ t: "hello", protocol: 1, runtime: "node" });
  let freed = false;
  link.onResult = (_job, _result, idle) => {
    freed = idle;
  };
  link.load("module");
  say({ t: "loaded", module: "module" });
  const job = (uid: string): any => ({ uid, args: [], arrivals: [], code: { module: "module" } });
  const listener = (uid: string): any => ({
    started: () => told.push(`${uid} started`),
    ended: () => told.push(`${uid} ${freed ? "freed its slot" : "passed its slot on"}`),
  });
  const batch = new Batch(({ length }) => told.push(`${length} recalled`));
  for (const uid of ["b", "c"]) {
    batch.add({ returned() {} } as any);
    batch.run(job(uid), listener(uid));
  }
  link.run(job("a"), listener("a"), batch);
  return { sent, told, say };
}

test("a batched task that the worker declines after all is sent again alone, and starts once", () => {
  const { sent, told, say } = batchOfThree();
  say([1, 0, "result"]);
  say({ t: "declined", job: 2 });
  expect(sent.at(-1)).toEqual({ t: "job", job: 2, work: expect.objectContaining({ uid: "b" }) });
  say({ t: "result", job: 2, result: { at: 2 } });
  expect(told).toEqual(["a started", "a passed its slot on", "b started", "1 recalled", "b freed its slot"]);
});

test("a result that promises the next task, heard after the recall, starts none", async () => {
  const { sent, told, say } = batchOfThree();
  await until(() => told.includes("2 recalled"));
  say([1, 0, "result"]);
  say({ t: "declined", job: 2 });
  expect(told).toEqual(["a started", "2 recalled", "a freed its slot"]);
  expect(sent.filter(({ t }) => t === "job")).toHaveLength(1);
});
