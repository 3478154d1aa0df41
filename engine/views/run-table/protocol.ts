// What a window can ask about many runs at once.
import type { MetricSeries } from "../panes/answers.ts";
import type { RunTableRow } from "../panes/run-table.ts";

export type { RunTableRow };

export interface RunTableQueries {
  /** Metrics and labels make no change notice, so this and `curves` are polled. */
  runTable(): Promise<RunTableRow[]>;
  curves(runs: string[], metric: string, whole: boolean): Promise<Record<string, MetricSeries["points"]>>;
}
