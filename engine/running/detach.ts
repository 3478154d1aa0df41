import { spawn } from "node:child_process";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { encodeMessage } from "../backends/protocol/encoding.ts";
import { InputError } from "../system/input-error.ts";
import { entryPath } from "../system/installation.ts";
import { liveOwner } from "../store/runs/owner.ts";
import type { Plan } from "./plan.ts";
import type { LaunchedRun } from "./supervisor.ts";

export type DetachedReply = { dir: string } | { refusal: string };

/** Starts the run in a process and a session of its own. Nothing of it keeps this process alive. */
export async function startDetached(plan: Plan): Promise<LaunchedRun> {
  // Not by `fork`, to which Electron adds a variable that users' commands would inherit.
  const child = spawn(process.execPath, [entryPath("detached")], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const reply = await new Promise<DetachedReply>((resolve, reject) => {
    child.on("message", resolve).on("error", reject);
    child.on("disconnect", () => resolve({ refusal: "The detached process ended before the run began." }));
    child.send(Buffer.concat(encodeMessage(plan)).toString("base64"));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if ("refusal" in reply) throw new InputError(reply.refusal);
  const { dir } = reply;
  const watch = async (): Promise<undefined> => {
    while (liveOwner(dir)) await sleep(500, undefined, { ref: false });
  };
  return { id: path.basename(dir), dir, ended: watch().catch(() => undefined), abandon: async () => {} };
}
