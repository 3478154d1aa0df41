import { now } from "../../../system/clock.ts";
import { Fence } from "../../../system/fence.ts";
import { messageOf } from "../../../flow/errors.ts";
import { cancelJobs, hasEnded, listQueue, type Cluster, type QueueRow } from "./client.ts";

const MIN_POLL_MS = 500;
const MAX_POLL_MS = 30_000;

/** One answer of squeue. Jobs are found by their submission's name, which is known before any id is. */
export class Listing {
  private readonly byName = new Map<string, Map<string, QueueRow>>();

  constructor(
    readonly cluster: Cluster,
    readonly askedAt: number,
    rows: QueueRow[],
  ) {
    for (const row of rows) {
      const submission = this.byName.get(row.name) ?? new Map<string, QueueRow>();
      this.byName.set(row.name, submission.set(/_(\d+)$/.exec(row.id)?.[1] ?? "", row));
    }
  }

  idOf(name: string): string | undefined {
    const [row] = this.byName.get(name)?.values() ?? [];
    return row?.id.split("_")[0];
  }

  /** Elements that were cancelled while they were queued are listed as one, with no index. */
  find(name: string, index: number | undefined): QueueRow | undefined {
    const submission = this.byName.get(name);
    const whole = submission?.get("");
    if (index === undefined) return whole;
    return submission?.get(String(index)) ?? (whole && hasEnded(whole) ? whole : undefined);
  }
}

export interface Watcher {
  /** The cluster of each job that it follows. */
  clusters(): Cluster[];
  heard(listing: Listing): void;
  /** An outage, which says nothing of any job. */
  unheard(cluster: Cluster, problem: string): void;
}

const pollers = new Map<string, Poller>();

/** Makes all of a run's calls to squeue and scancel, ever more rarely while nothing calls for haste. */
export class Poller {
  /** Whether Slurm has ever answered. Until then, one that cannot be reached is a mistake and not an outage. */
  reached = false;
  private readonly watchers = new Set<Watcher>();
  private readonly toCancel = new Map<Cluster, Set<string>>();
  private readonly silent = new Set<Cluster>();
  private delay = MIN_POLL_MS;
  private due = Infinity;
  private last = 0;
  private polling = false;
  private timer: NodeJS.Timeout | undefined;

  private constructor(private readonly fence: Fence) {}

  static of(runDir: string): Poller {
    const poller = pollers.get(runDir) ?? new Poller(Fence.of(runDir));
    pollers.set(runDir, poller);
    return poller;
  }

  watch(watcher: Watcher): void {
    if (this.watchers.size === 0) this.delay = MIN_POLL_MS;
    this.watchers.add(watcher);
    this.askWithin(Math.min(this.delay, 5000));
  }

  unwatch(watcher: Watcher): void {
    this.watchers.delete(watcher);
    if (this.watchers.size > 0) return;
    clearTimeout(this.timer);
    this.due = Infinity;
  }

  /** With the next poll. The caller asks again if a later listing still has the job. */
  cancel(cluster: Cluster, id: string): void {
    this.toCancel.set(cluster, (this.toCancel.get(cluster) ?? new Set<string>()).add(id));
  }

  /** For news that is expected soon. The more jobs there are, the more often that is, and the less it is obeyed. */
  hurry(jobs = 1): void {
    this.delay = MIN_POLL_MS / 2;
    this.askWithin(Math.max(20, this.last + Math.min(250 + 10 * jobs, 2000) - now()));
  }

  askWithin(ms: number): void {
    if (now() + ms >= this.due) return;
    this.due = now() + ms;
    if (!this.polling) this.schedule();
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.poll(), Math.max(1, this.due - now()));
  }

  private async poll(): Promise<void> {
    this.polling = true;
    this.due = Infinity;
    this.delay = Math.min(this.delay * 2, MAX_POLL_MS);
    const toCancel = [...this.toCancel];
    this.toCancel.clear();
    for (const [cluster, ids] of toCancel)
      if (!this.fence.replaced) await cancelJobs(cluster, ids).catch(() => {});
    for (const cluster of new Set([...this.watchers].flatMap((watcher) => watcher.clusters())))
      await this.ask(cluster);
    this.polling = false;
    this.last = now();
    this.due = this.watchers.size > 0 ? Math.min(this.due, now() + this.delay) : Infinity;
    if (this.watchers.size > 0) this.schedule();
  }

  private async ask(cluster: Cluster): Promise<void> {
    const askedAt = now();
    let rows: QueueRow[];
    try {
      rows = await listQueue(cluster);
    } catch (error) {
      if (!this.silent.has(cluster))
        console.warn(`Slurm does not answer, and will be asked until it does. ${messageOf(error)}`);
      this.silent.add(cluster);
      for (const watcher of this.watchers) watcher.unheard(cluster, "Slurm does not answer");
      return;
    }
    this.reached = true;
    this.silent.delete(cluster);
    const listing = new Listing(cluster, askedAt, rows);
    for (const watcher of this.watchers) watcher.heard(listing);
  }
}
