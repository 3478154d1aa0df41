import { readRuns, type StoredRun } from "../client/stored-runs.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { runDir } from "../store/runs/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { sizeText } from "../system/size-text.ts";
import { unshare } from "../values/encoded.ts";
import { preview, toJson } from "../values/inspect.ts";
import { filterRuns } from "../views/run-table/filter.ts";
import { runsCsv } from "../views/run-table/runs-csv.ts";
import { labelsText } from "./housekeeping-text.ts";
import { outputMask, print, printCsv, printJson, say, table } from "./terminal.ts";
import { waitingFor } from "../store/projection/waiting.ts";

export interface RunsFlags {
  where?: string[];
  groupBy?: string[];
  metric?: string;
  json?: boolean;
  csv?: boolean;
}

export async function runs(workspace: string, flags: RunsFlags): Promise<void> {
  const { where, groupBy, metric, json, csv } = flags;
  if (metric !== undefined && !groupBy)
    throw new InputError("--metric compares groups. Say which with --group-by SETTING.");
  const sizes = where !== undefined || !(json ?? groupBy);
  const all = readRuns(workspace, { warn: say, metrics: Boolean(where ?? groupBy ?? csv), sizes });
  maskFor(
    workspace,
    all.map(({ id }) => runDir(workspace, id)),
    outputMask,
  );
  const kept = (where ?? []).reduce(
    (sofar, filter) => filterRuns(all, filter).filter((run) => sofar.includes(run)),
    all,
  );
  if (kept.length === 0 && !json && !csv) {
    const none = `There are no runs in ${workspace}. Start one with: flowscope run FILE`;
    return say(all.length === 0 ? none : "No run passes the filter.");
  }
  if (groupBy) return (await import("./groups-report.ts")).printGroups(kept, all, groupBy, flags);
  if (csv) return printCsv(runsCsv(kept));
  if (!json) return print(runsText(kept));
  printJson(
    kept.map(({ id, status, campaign, recorded, row }) => ({
      id,
      status,
      campaign,
      settings: toJson(unshare(recorded)),
      // Only where there is one, so that other rows stay as they were released.
      waitingFor: waitingFor(row) ?? undefined,
    })),
  );
}

function runsText(kept: StoredRun[]): string {
  const labelled = kept.some(({ labels }) => labels.name !== "" || labels.tags.length > 0);
  const lines = kept.map(({ row, recorded, labels, size }) => [
    row.id,
    waitingFor(row) ? `${row.status} (waiting for ${waitingFor(row)})` : row.status,
    row.campaign,
    new Date(row.started).toLocaleString("sv"),
    size === null ? "" : sizeText(size),
    preview(unshare(recorded), 70),
    labelsText(labels),
  ]);
  return table([
    ["ID", "STATUS", "CAMPAIGN", "STARTED", "SIZE", "SETTINGS", labelled ? "LABELS" : ""],
    ...lines,
  ]);
}
