import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { now } from "../../system/clock.ts";
import { Fence } from "../../system/fence.ts";
import { InputError } from "../../system/input-error.ts";
import type { Controls } from "../journal/control-records.ts";
import type { SpanRecord } from "../journal/records.ts";
import type { Json } from "../../values/inspect.ts";
import { publish } from "../../system/publish.ts";
import { commandsDir, liveOwner } from "./owner.ts";

/** Polled, because a file made on another host raises no event on this one. */
export const POLL_MS = 40;

export type RunCommand = (
  | { type: "cancel" }
  | { type: "pause" | "continue" | "step" | "stepCycle" | "retry" }
  | { type: "controls"; controls: Partial<Omit<Controls, "pausing">> }
  /** By name, as the user typed them. */
  | { type: "limits"; limits: Record<string, string> }
  /** Replaces these keys of the state. */
  | { type: "edit"; state: Record<string, Json> }
  /** `since` is that of the pause which the sender saw. */
  | { type: "answer"; answer: Json; since?: number | undefined }
) & {
  /** The sender's own span for the command. The run records it under its root, by the run's clock. */
  origin?: Pick<SpanRecord, "id" | "name" | "scope" | "attributes" | "links"> | undefined;
};

interface Reply {
  refusal?: string;
}

/** Gives a command to whichever process owns the run, and waits until it has been taken or refused. */
export async function sendCommand(runDir: string, command: RunCommand): Promise<void> {
  const name = path.join(commandsDir(runDir), `${now().toFixed(3)}-${crypto.randomUUID()}`);
  publish(`${name}.ask`, JSON.stringify(command));
  try {
    for (let owned = true; !fs.existsSync(`${name}.reply`); await sleep(POLL_MS / 4)) {
      if (!owned) throw new InputError(`Run ${path.basename(runDir)} is not running.`);
      owned = liveOwner(runDir) !== undefined;
    }
    const { refusal } = JSON.parse(fs.readFileSync(`${name}.reply`, "utf8")) as Reply;
    if (refusal !== undefined) throw new InputError(refusal);
  } finally {
    for (const ending of ["ask", "reply"]) fs.rmSync(`${name}.${ending}`, { force: true });
  }
}

/** Hands the run's commands to `obey` until the returned function is called, or the run has another owner. */
export function receiveCommands(
  runDir: string,
  obey: (command: RunCommand) => void | Promise<void>,
): () => void {
  const folder = commandsDir(runDir);
  const fence = Fence.of(runDir);
  fs.mkdirSync(folder, { recursive: true });
  const answer = async (file: string): Promise<void> => {
    const command = JSON.parse(fs.readFileSync(file, "utf8")) as RunCommand;
    fs.rmSync(file);
    const reply: Reply = {};
    try {
      await obey(command);
    } catch (error) {
      reply.refusal = (error as Error).message;
    }
    if (!fence.replaced) publish(file.replace(/ask$/, "reply"), JSON.stringify(reply));
  };
  const timer = setInterval(() => {
    if (fence.replaced) return;
    const names = fs.existsSync(folder) ? fs.readdirSync(folder).sort() : [];
    // A sender that has gone away takes its files with it, and is owed no answer.
    for (const name of names) if (name.endsWith(".ask")) answer(path.join(folder, name)).catch(() => {});
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
