import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../system/input-error.ts";
import { journalPath, openJournal } from "../journal/journal-file.ts";
import type { HeaderRecord } from "../journal/records.ts";
import type { RunRow } from "../projection/rows.ts";
import { POLL_MS } from "./mailbox.ts";
import { liveOwner } from "./owner.ts";
import { readRunRow } from "./run-record.ts";
import { runDir, runIds } from "./workspace.ts";

const HEADER_BYTES = 1024;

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
      ? headers(workspace)
          .slice(0, 1)
          .map(({ id }) => id)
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

/** The newest run whose header passes the test. If it is damaged, this throws: to pass over it would repeat its work. */
export function findRunWhere(workspace: string, test: (header: HeaderRecord) => boolean): RunRow | undefined {
  const found = headers(workspace).find(({ header }) => header && test(header));
  return found && readRunRow(runDir(workspace, found.id));
}

/** Resolves when no process is running the run any more. */
export async function runEnded(dir: string): Promise<void> {
  while (liveOwner(dir)) await sleep(POLL_MS);
}

/** Newest first, with the damaged runs too, so that `delete last` never takes the one before such a run. */
function headers(workspace: string): { id: string; started: number; header?: HeaderRecord }[] {
  const runs = runIds(workspace).flatMap((id) => {
    const dir = runDir(workspace, id);
    try {
      const header = openJournal(dir, { chunkBytes: HEADER_BYTES }).header();
      return header ? { id, started: header.at, header } : [];
    } catch {
      // It began no later than it was last written to.
      return fs.existsSync(journalPath(dir)) ? { id, started: fs.statSync(journalPath(dir)).mtimeMs } : [];
    }
  });
  return runs.sort((a, b) => b.started - a.started);
}
