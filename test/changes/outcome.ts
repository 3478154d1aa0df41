// How a start ended, as its user sees it, and which tasks ran in it.
import fs from "node:fs";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import { decode } from "../../engine/values/decode.ts";
import type { Workspace } from "../workspace.ts";
import { EXECUTIONS_FILE, INPUT_FILE, type Execution, type Input } from "./lab.ts";
import type { CaughtFailure } from "./run-statements.ts";
import type { Start, StartOptions } from "./start.ts";

export interface Outcome {
  dir: string;
  /** The run's status, or `stopped` for one that failed at a change. */
  status: string;
  result: unknown;
  error: string | undefined;
  question: string | undefined;
  changes: { uid: string; cause: string; text: string; verdict: "kept" | "stopped" }[];
  executions: Execution[];
}

export async function observe(
  start: Start,
  home: Workspace,
  input: Input,
  options: Omit<StartOptions, "settings">,
): Promise<Outcome> {
  home.write(INPUT_FILE, JSON.stringify(input));
  fs.rmSync(home.path(EXECUTIONS_FILE), { force: true });
  const dir = await start(home, { ...options, settings: { ...input.program.settings } });
  const { run, values } = new RunRecord(dir);
  const valueOf = (stored: any): any => decode(values.get(stored), { dir });
  const failed = run.status === "failed";
  return {
    dir,
    status: failed && run.error?.name === "ReplayStopped" ? "stopped" : run.status,
    result: run.status === "done" ? valueOf(run.result) : undefined,
    error: failed ? run.error?.message : undefined,
    question: run.status === "paused" ? valueOf(run.pause?.value)[0] : undefined,
    changes: run.changes ?? [],
    executions: home.lines(EXECUTIONS_FILE).map((line) => JSON.parse(line)),
  };
}

/** Without the notice of other settings, which never stops a run. */
export function changedWork({ changes }: Outcome): Outcome["changes"] {
  return changes.filter(({ cause }) => cause !== "settings");
}

export function caughtFailures(result: unknown): CaughtFailure[] {
  if (typeof result !== "object" || result === null) return [];
  return "failed" in result ? [result as CaughtFailure] : Object.values(result).flatMap(caughtFailures);
}

export function formatOutcome({ status, error, changes, executions }: Outcome): string {
  const named = changes.map(({ verdict, uid, cause }) => `${verdict} ${uid} (${cause})`);
  return [
    error ? `${status}: ${error.split("\n")[0]}` : status,
    `${executions.length} tasks ran`,
    ...named,
  ].join("; ");
}
