import type { Criterion, MetricSeries, RunOverview } from "../../engine/host/protocol.ts";
import { useNow } from "../kit/use-now.ts";

/** One run, as every pane in its column sees it. */
export interface Column {
  side: number;
  /** What panes give their queries: `ID`, or `ID/MOMENT`. It changes at once, so they ask without waiting for `run`. */
  momentId: string;
  /** The run at the moment that is shown: that of `momentId`, once the host has answered. */
  run: RunOverview;
  /** The run as it is now, whatever the scrubber says. Commands take `present.id`. */
  present: RunOverview;
  label: string;
  /** What is shown is the present, and more will come. Not so while the journal is still being read. */
  live: boolean;
  metrics: MetricSeries[];
  /** The uid of the selected work, or of the counterpart of the other column's. */
  selected: string | null;
}

/** As far as its journal has been read. */
export function isUnfinished({ status }: RunOverview): boolean {
  return status === "running" || status === "paused";
}

/** The time up to which unfinished work has gone on: now, or the moment that is shown. */
export function useRunClock({ live, run }: Pick<Column, "live" | "run">, ticking: boolean): number {
  const now = useNow(live && ticking);
  return live ? Math.max(now, run.updated) : run.updated;
}

export function reportOf([left, right]: Column[]): Criterion[] | null {
  return right ? null : (left?.run.criteria ?? null);
}

type Named = Pick<RunOverview, "id" | "campaign" | "settings"> & Partial<Pick<RunOverview, "fork" | "name">>;

/** The shortest name that tells a run from the one beside it. */
export function columnLabel(run: Named, other: Named | undefined): string {
  if (run.name && run.name !== other?.name) return run.name;
  if (run.campaign !== other?.campaign) return run.campaign;
  if (run.fork?.parent === other.id) return "fork";
  if (other.fork?.parent === run.id) return "parent";
  const { integration } = run.settings;
  if (integration !== undefined && integration !== other.settings.integration) return integration;
  const keys = Object.keys({ ...run.settings, ...other.settings }).sort();
  const key = keys.find((name) => run.settings[name] !== other.settings[name]);
  return key === undefined ? run.id : `${key}=${run.settings[key] ?? "not set"}`;
}
