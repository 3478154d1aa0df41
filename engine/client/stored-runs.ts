// The run table for readers that have no index: the command line, `listRuns` and Python's `list_runs`.
import { messageOf } from "../flow/errors.ts";
import { RunFollower } from "../store/projection/follower.ts";
import { MemoryTables } from "../store/projection/memory-tables.ts";
import { HEADLINES, type RunRow } from "../store/projection/rows.ts";
import { runRow, runSource } from "../store/runs/run-record.ts";
import { RunSizes } from "../store/runs/run-sizes.ts";
import { runDir, runIds } from "../store/runs/workspace.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { toJson } from "../values/inspect.ts";
import { FINALS_RECORDS, finalsOf, labelsOf, type RunFacts } from "../views/run-table/run-facts.ts";
import { flatSettings } from "../views/panes/flat-settings.ts";

export interface StoredRun extends RunFacts {
  dir: string;
  row: RunRow;
  /** Its settings as they were recorded. */
  recorded: Encoded;
}

interface Reading {
  /** Hears of a run or of labels that cannot be read, which hide no other run. */
  warn: (message: string) => void;
  /** Metrics may be most of a journal. */
  metrics?: boolean;
  /** `fresh` takes none that is remembered. */
  sizes?: boolean | "fresh";
  ids?: string[];
}

/** Newest first. */
export function readRuns(
  workspace: string,
  { warn, metrics = true, sizes = false, ids }: Reading,
): StoredRun[] {
  const types = metrics ? [...HEADLINES, ...FINALS_RECORDS] : HEADLINES;
  const measured = sizes ? new RunSizes(workspace) : undefined;
  const read = (id: string): StoredRun => {
    const dir = runDir(workspace, id);
    const source = runSource(dir);
    const { tables, values } = new RunFollower(source, new MemoryTables(), { types }).refresh();
    const row = runRow(tables, dir);
    const { campaign, status, started, finished, fork } = row;
    const recorded = values.get(row.settings);
    const settings = flatSettings(toJson(unshare(recorded)));
    const size = measured?.of(id, sizes === "fresh") ?? null;
    const facts = { id, campaign, status, started, finished, fork, size, settings };
    return { ...facts, ...finalsOf(tables), ...labelsOf(source.files), dir, row, recorded };
  };
  const runs = (ids ?? runIds(workspace)).flatMap((id) => {
    try {
      const run = read(id);
      if (run.problem !== null) warn(run.problem);
      return run;
    } catch (error) {
      warn(messageOf(error));
      return [];
    }
  });
  measured?.save();
  return runs.sort((a, b) => b.row.started - a.row.started);
}
