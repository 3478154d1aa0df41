import { setTimeout as sleep } from "node:timers/promises";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { currentMetrics, type MetricRow } from "../../store/projection/rows.ts";
import type { MetricSeries } from "../panes/answers.ts";
import { allPoints, metricSeries } from "../panes/metrics.ts";
import { listedRuns } from "../panes/run-list.ts";
import type { ListedRun, Store } from "../../store/index/store.ts";
import { RunFollower } from "../../store/projection/follower.ts";
import { FINALS_RECORDS, finalsOf, labelsOf, NO_FINALS, type Finals, type RunFacts } from "./run-facts.ts";

const SLICE_MS = 25;

interface MetricsReading {
  follower: RunFollower;
  edition: number;
  finals: Finals;
  /** The offset that `finals` are of. */
  summed: number;
  /** Its journal cannot be read to the end, so its last values are not its final ones. */
  broken: boolean;
}

/** Every run's metrics, read without indexing its work. */
export class RunTable {
  private readonly readings = new Map<string, MetricsReading>();

  constructor(private readonly store: Store) {}

  /** Newest first. */
  async rows(): Promise<RunFacts[]> {
    const listed = new Map(await this.store.list());
    await this.catchUp([...listed.keys()]);
    return listedRuns(listed).map((entry) => {
      const reading = this.readings.get(entry.id);
      return {
        ...entry,
        ...(reading?.finals ?? NO_FINALS),
        ...labelsOf((listed.get(entry.id) as ListedRun).files),
        size: this.store.sizeOf?.(entry.id) ?? null,
        status: reading?.broken ? "unreadable" : entry.status,
      };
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
      for (let more = true; more;) {
        more = advance(reading);
        if (performance.now() < deadline) continue;
        await sleep(0);
        deadline = performance.now() + SLICE_MS;
      }
      if (reading.follower.offset === reading.summed) continue;
      reading.finals = finalsOf(reading.follower.tables);
      reading.summed = reading.follower.offset;
    }
  }

  private readingOf(id: string, listed: ListedRun | undefined): MetricsReading | undefined {
    if (!listed?.run || listed.problem !== null) return undefined;
    const { files, edition } = listed;
    if (this.readings.get(id)?.edition !== edition) {
      // Whether its owner lives makes no difference to its metrics.
      const follower = new RunFollower({ files, isOwned: () => true }, new MemoryTables(), {
        types: FINALS_RECORDS,
      });
      this.readings.set(id, { follower, edition, finals: NO_FINALS, summed: 0, broken: false });
    }
    return this.readings.get(id);
  }
}

/** A journal that cannot be read on must not hide the other runs. Opening that run gives the reason. */
function advance(reading: MetricsReading): boolean {
  try {
    reading.broken = false;
    return reading.follower.advance();
  } catch {
    reading.broken = true;
    return false;
  }
}
