// Many runs at once: the filter, the groups and the CSV. Each is a pure function of `RunFacts`, so that the window,
// the command line and both clients agree. Whatever decides something sees whole settings: only what is shown is cut.
import type { Files } from "../../store/journal/files.ts";
import { NO_LABELS, readLabels, type Labels } from "../../store/projection/labels.ts";
import { currentMetrics, RUN_KEY, type Tables } from "../../store/projection/rows.ts";
import type { RunEntry } from "../panes/answers.ts";
import type { Settings } from "../panes/flat-settings.ts";

/** The records that `Finals` are made of. */
export const FINALS_RECORDS = ["run", "begin", "provenance", "finish", "unclaimed", "metric"] as const;

export interface Finals {
  /** The value at each metric's last step. NaN and the infinities are text. */
  metrics: Record<string, number | string>;
  lastSteps: Record<string, number>;
  /** Of all its metrics. */
  points: number;
  /** The hash of each file that it ran. */
  sources: Record<string, string>;
}

export interface RunFacts extends Omit<RunEntry, "name" | "settings" | "waitingFor" | "pause">, Finals {
  settings: Settings;
  labels: Labels;
  /** In bytes on disk. Null until it has been measured. */
  size: number | null;
  /** Why its labels cannot be read. */
  problem: string | null;
}

export const NO_FINALS: Finals = { metrics: {}, lastSteps: {}, points: 0, sources: {} };

export function finalsOf(tables: Pick<Tables, "get" | "all">): Finals {
  const rows = currentMetrics(tables);
  // A map keeps the order in which the campaign first recorded them, whatever their steps.
  const last = new Map<string, (typeof rows)[number]>();
  for (const row of rows) if (row.step >= (last.get(row.name)?.step ?? -Infinity)) last.set(row.name, row);
  return {
    metrics: Object.fromEntries([...last].map(([name, { value }]) => [name, value])),
    lastSteps: Object.fromEntries([...last].map(([name, { step }]) => [name, step])),
    points: rows.length,
    sources: tables.get("run", RUN_KEY)?.provenance?.sources ?? {},
  };
}

export function labelsOf(files: Files): Pick<RunFacts, "labels" | "problem"> {
  try {
    return { labels: readLabels(files), problem: null };
  } catch (error) {
    return { labels: NO_LABELS, problem: (error as Error).message };
  }
}
