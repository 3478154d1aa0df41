import { setTimeout as sleep } from "node:timers/promises";
import { Follower } from "../../store/index/follower.ts";
import type { WorkspaceIndex } from "../../store/index/workspace-index.ts";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { currentMetrics, type MetricRow, type RunRow } from "../../store/projection/rows.ts";
import { runDir } from "../../store/runs/workspace.ts";
import type { MetricSeries, RunEntry } from "./answers.ts";
import { metricSeries } from "./metrics.ts";
import { runList } from "./run-list.ts";
import { NO_LABELS, readLabels, type Labels } from "../../store/runs/labels.ts";

const WANTED = "run|begin|finish|settings|unclaimed|metric".split("|") as "run"[];
const SLICE_MS = 25;
const NO_METRICS = { metrics: {}, points: 0 };

export interface RunTableRow extends RunEntry {
  labels: Labels;
  /** Why its labels cannot be read. */
  problem: string | null;
  /** The value at each metric's last step. NaN and the infinities are text. */
  metrics: Record<string, number | string>;
  /** Of all its metrics. */
  points: number;
}

interface Reading {
  follower: Follower<MemoryTables>;
  /** The run's row when `finals` were taken. Every record that is read replaces the row. */
  seen?: RunRow | undefined;
  finals: Pick<RunTableRow, "metrics" | "points">;
}

/** Every run's metrics, read without indexing its work. */
export class RunTable {
  private readonly readings = new Map<string, Reading>();

  constructor(
    private readonly workspace: string,
    private readonly index: WorkspaceIndex,
  ) {}

  async rows(): Promise<RunTableRow[]> {
    await this.catchUp([...this.index.list().keys()]);
    return runList(this.index).map((entry) => {
      const row = { ...entry, ...(this.readings.get(entry.id)?.finals ?? NO_METRICS) };
      try {
        return { ...row, labels: readLabels(runDir(this.workspace, entry.id)), problem: null };
      } catch (error) {
        return { ...row, labels: NO_LABELS, problem: (error as Error).message };
      }
    });
  }

  /** One metric of each run, by the run's id. Long curves are thinned unless `whole`. */
  async curves(
    ids: string[],
    metric: string,
    whole: boolean,
  ): Promise<Record<string, MetricSeries["points"]>> {
    await this.catchUp(ids);
    const curve = (id: string): MetricSeries["points"] => {
      const rows = this.metricsOf(id).filter(({ name }) => name === metric);
      return whole ? allPoints(rows) : (metricSeries(rows)[0]?.points ?? []);
    };
    return Object.fromEntries(ids.map((id) => [id, curve(id)]));
  }

  private metricsOf(id: string): MetricRow[] {
    const tables = this.readings.get(id)?.follower.tables;
    return tables ? currentMetrics(tables) : [];
  }

  private async catchUp(ids: string[]): Promise<void> {
    const listed = this.index.list();
    for (const id of this.readings.keys()) if (!listed.has(id)) this.readings.delete(id);
    let deadline = performance.now() + SLICE_MS;
    for (const id of ids.filter((known) => listed.has(known))) {
      const reading: Reading = this.readings.get(id) ?? {
        follower: new Follower(runDir(this.workspace, id), () => new MemoryTables(), { only: WANTED }),
        finals: NO_METRICS,
      };
      this.readings.set(id, reading);
      do {
        reading.follower.advance();
        if (performance.now() < deadline) continue;
        await sleep(0);
        deadline = performance.now() + SLICE_MS;
      } while (reading.follower.behind);
      if (reading.seen === reading.follower.run) continue;
      reading.seen = reading.follower.run;
      const bySteps = this.metricsOf(id).sort((a, b) => a.step - b.step);
      const metrics = Object.fromEntries(bySteps.map(({ name, value }) => [name, value]));
      reading.finals = { metrics, points: bySteps.length };
    }
  }
}

export function allPoints(rows: MetricRow[]): MetricSeries["points"] {
  return rows.toSorted((a, b) => a.step - b.step).map(({ step, value }) => [step, value]);
}
