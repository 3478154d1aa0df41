import { onTestFinished } from "vitest";
import { startRun } from "../dist/api.js";
import { sendCommand } from "../engine/store/runs/mailbox.ts";
import { RunRecord } from "../engine/store/runs/run-record.ts";
import { until, workspace } from "./workspace.ts";

/** Starts a campaign from its text, held before its first step. */
export async function paused(text: string) {
  const home = workspace({ "c.ts": text });
  const run = await startRun(home.path("c.ts"), { workspace: home.dir, paused: true });
  onTestFinished(() => run.cancel());
  const record = new RunRecord(home.runDir(run.id));
  const send = (command) => sendCommand(record.dir, command);
  /** Gives a command, and then where the run stops next. */
  const go = async (command) => {
    await send(command);
    return until(() => record.refresh().run.pause);
  };
  /** The pause that follows an edit is a new one, at the same place. */
  const edit = async (state) => {
    const { since } = await until(() => record.refresh().run.pause);
    await send({ type: "edit", state });
    await until(() => (record.refresh().run.pause?.since ?? since) !== since);
  };
  return { home, run, record, send, go, edit };
}
