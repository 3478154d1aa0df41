import { checkOptions, TEXT, type Rule } from "../flow/task-options.ts";
import type { RunStatus } from "../store/journal/records.ts";
import { decode } from "../values/decode.ts";
import { workspaceOf, type WorkspaceOption } from "./start-run.ts";

export interface ListOptions extends WorkspaceOption {
  /** The run table's filter, such as `tag=paper loss<0.5`. */
  where?: string;
}

/** A row of the run table. */
export interface RunSummary {
  id: string;
  /** The user's own, or "". */
  name: string;
  campaign: string;
  status: RunStatus;
  started: number;
  finished: number | null;
  /** The id of the run that it is a fork of. */
  parent: string | null;
  tags: string[];
  note: string;
  /** In bytes on disk, with its scratch folders. Null if its folder cannot be measured. */
  size: number | null;
  settings: Record<string, unknown>;
  /** The value at each metric's last step. */
  metrics: Record<string, number>;
}

const RULES: Record<string, Rule> = {
  where: ["text", (value) => typeof value === "string"],
  workspace: TEXT,
};

/** The workspace's runs, newest first. A filter that cannot be meant rejects, with the reason. */
export async function listRuns(options: ListOptions = {}): Promise<RunSummary[]> {
  checkOptions("listRuns()", options, RULES);
  const workspace = workspaceOf(options);
  // Every worker loads this module, and few list runs.
  const [{ readRuns }, { filterRuns }] = await Promise.all([
    import("./stored-runs.ts"),
    import("../views/run-table/filter.ts"),
  ]);
  const runs = filterRuns(readRuns(workspace, { warn: console.warn, sizes: true }), options.where ?? "");
  return runs.map(({ row: { id, campaign, status, started, finished, fork }, labels, ...run }) => ({
    id,
    name: labels.name,
    campaign,
    status,
    started,
    finished,
    parent: fork?.parent ?? null,
    tags: [...labels.tags],
    note: labels.note,
    size: run.size,
    settings: decode(run.recorded, { dir: run.dir }) as RunSummary["settings"],
    metrics: Object.fromEntries(Object.entries(run.metrics).map(([name, value]) => [name, Number(value)])),
  }));
}
