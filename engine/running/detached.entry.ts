// The entry point of the process that owns one detached run.
import { decodeMessage } from "../backends/protocol/encoding.ts";
import { messageOf } from "../flow/errors.ts";
import type { DetachedReply } from "./detach.ts";
import type { Plan } from "./plan.ts";
import { PreparedRun } from "./prepared-run.ts";

const reply = (message: DetachedReply): void => void process.send?.(message, () => {});

async function own(message: string): Promise<void> {
  const prepared = new PreparedRun(decodeMessage(Buffer.from(message, "base64")) as Plan);
  await prepared.check({}).catch(async (error: unknown) => {
    await prepared.discard();
    throw error;
  });
  const run = await prepared.start();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => void run.abandon());
  reply({ dir: run.dir });
}

process.once(
  "message",
  (message: string) => void own(message).catch((error: unknown) => reply({ refusal: messageOf(error) })),
);
