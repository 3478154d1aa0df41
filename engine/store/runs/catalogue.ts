import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../system/input-error.ts";
import type { RunRow } from "../projection/rows.ts";
import { POLL_MS } from "./mailbox.ts";
import { liveOwner } from "./owner.ts";
import { readRunRow } from "./run-record.ts";
import { runDir, runIds } from "./workspace.ts";

/** Newest first. A run that cannot be read is reported and hides no other. */
export function listRuns(workspace: string, onUnreadable: (error: Error) => void = () => {}): RunRow[] {
  const rows = runIds(workspace).flatMap((id) => {
    try {
      return [readRunRow(runDir(workspace, id))];
    } catch (error) {
      onUnreadable(error as Error);
      return [];
    }
  });
  return rows.sort((a, b) => b.started - a.started);
}

/** The folder of the run that an id, a unique prefix or `last` names. */
export function findRun(workspace: string, name: string): string {
  const ids =
    name === "last"
      ? listRuns(workspace)
          .slice(0, 1)
          .map((run) => run.id)
      : runIds(workspace);
  const matches = ids.includes(name)
    ? [name]
    : ids.filter((id) => name === "last" || (name && id.startsWith(name)));
  const [only] = matches;
  if (only === undefined) {
    throw new InputError(
      `There is no run "${name}" in ${workspace}. \`flowscope runs\` lists those that there are.`,
    );
  }
  if (matches.length > 1) {
    throw new InputError(`"${name}" could be any of ${matches.slice(0, 5).join(", ")}. Give more of the id.`);
  }
  return runDir(workspace, only);
}

/** Resolves when no process is running the run any more. */
export async function runEnded(dir: string): Promise<void> {
  while (liveOwner(dir)) await sleep(POLL_MS);
}
