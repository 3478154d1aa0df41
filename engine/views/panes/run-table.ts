import { setTimeout as sleep } from "node:timers/promises";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { currentMetrics, type MetricRow } from "../../store/projection/rows.ts";
import type { MetricSeries, RunEntry } from "./answers.ts";
import { metricSeries } from "./metrics.ts";
import { runList } from "./run-list.ts";
import { NO_LABELS, readLabels, type Labels } from "../../store/projection/labels.ts";
import type { ListedRun, Store } from "../../store/index/store.ts";
import { RunFollower } from "../../store/projection/follower.ts";

const WANTED = ["run", "begin", "finish", "unclaimed", "metric"] as const;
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

interface MetricsReading {
  follower: RunFollower;
  edition: number;
  finals: Pick<RunTableRow, "metrics" | "points">;
}

/** Every run's metrics, read without indexing its work. */
export class RunTable {
  private readonly readings = new Map<string, MetricsReading>();

  constructor(private readonly store: Store) {}

  async rows(): Promise<RunTableRow[]> {
    const listed = new Map(await this.store.list());
    await this.catchUp([...listed.keys()]);
    return runList(listed).map((entry) => {
      const row = { ...entry, ...(this.readings.get(entry.id)?.finals ?? NO_METRICS) };
      try {
        return { ...row, labels: readLabels((listed.get(entry.id) as ListedRun).files), problem: null };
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
    const listed = await this.store.list();
    for (const id of this.readings.keys()) if (!listed.has(id)) this.readings.delete(id);
    let deadline = performance.now() + SLICE_MS;
    for (const id of ids) {
      const reading = this.readingOf(id, listed.get(id));
      if (!reading) continue;
      const { offset } = reading.follower;
      for (let more = true; more;) {
        more = advance(reading.follower);
        if (performance.now() < deadline) continue;
        await sleep(0);
        deadline = performance.now() + SLICE_MS;
      }
      if (reading.follower.offset === offset) continue;
      const bySteps = this.metricsOf(id).sort((a, b) => a.step - b.step);
      const metrics = Object.fromEntries(bySteps.map(({ name, value }) => [name, value]));
      reading.finals = { metrics, points: bySteps.length };
    }
  }

  private readingOf(id: string, listed: ListedRun | undefined): MetricsReading | undefined {
    if (!listed?.run || listed.problem !== null) return undefined;
    const { files, edition } = listed;
    if (this.readings.get(id)?.edition !== edition) {
      // Whether its owner lives makes no difference to its metrics.
      const follower = new RunFollower({ files, isOwned: () => true }, new MemoryTables(), { types: WANTED });
      this.readings.set(id, { follower, edition, finals: NO_METRICS });
    }
    return this.readings.get(id);
  }
}

/** A journal that cannot be read on must not hide the other runs. Opening that run gives the reason. */
function advance(follower: RunFollower): boolean {
  try {
    return follower.advance();
  } catch {
    return false;
  }
}

export function allPoints(rows: MetricRow[]): MetricSeries["points"] {
  return rows.toSorted((a, b) => a.step - b.step).map(({ step, value }) => [step, value]);
}
