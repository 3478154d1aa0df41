import { now } from "../../../system/clock.ts";
import { awakeTime } from "../../../system/awake-clock.ts";
import { hasEnded, listQueue, type Cluster } from "./client.ts";
import type { SlurmOptions } from "./options.ts";

const MIN_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;
const WARN_EVERY_MS = 30 * 60_000;
const DEFAULT_WAIT_MINUTES = 60;

/** As a task's reason to wait. The window knows it by its first words. */
export function limitReason(limit: string): string {
  return `submit limit: ${limit}`;
}

/**
 * One backend's wait for room under a site's limit on the number of jobs. It has no end while the user has jobs in the
 * queue, since those will make room. With none, the limit is 0 or is filled by other people, and the wait is bounded.
 */
export class SubmitLimit {
  private readonly minutes: number;
  private waitMs = MIN_WAIT_MS;
  private refusedAt = -Infinity;
  private emptySince: number | undefined;
  private readonly warnedAt = new Map<boolean, number>();

  constructor({ submitWaitMinutes = DEFAULT_WAIT_MINUTES }: SlurmOptions) {
    this.minutes = submitWaitMinutes;
  }

  accepted(): void {
    this.waitMs = MIN_WAIT_MS;
    this.emptySince = undefined;
  }

  /** After Slurm has refused even one job. Gives how long to wait before the next try, and throws once the wait is over. */
  async refused(limit: string, cluster: Cluster): Promise<number> {
    // An outage says nothing of the queue.
    const rows = await listQueue(cluster).catch(() => undefined);
    const empty = rows?.every(hasEnded) ?? false;
    const time = awakeTime();
    // Nothing has waited since then, so this is another wait.
    if (time - this.refusedAt > 5 * MAX_WAIT_MS) this.accepted();
    this.refusedAt = time;
    this.emptySince = empty ? (this.emptySince ?? time) : undefined;
    const leftMs = this.minutes * 60_000 - (time - (this.emptySince ?? Infinity));
    if (leftMs <= 0)
      throw new Error(
        `its submit limit ${limit} has left no room for ${this.minutes} min, though you have no job in the queue. The limit may be 0, as for an account that is closed or out of hours, or other people's jobs fill it. Set another account or qos, or raise submitWaitMinutes, and resume.`,
      );
    // The last of the jobs may have ended only since the refusal.
    if (this.emptySince !== time) this.warn(limit, empty);
    const { waitMs } = this;
    this.waitMs = Math.min(waitMs * 2, MAX_WAIT_MS);
    return Math.min(waitMs, leftMs);
  }

  private warn(limit: string, empty: boolean): void {
    if (now() - (this.warnedAt.get(empty) ?? -Infinity) < WARN_EVERY_MS) return;
    this.warnedAt.set(empty, now());
    const span = Number.isFinite(this.minutes * 60_000)
      ? `for up to ${this.minutes} min`
      : "until there is room";
    const outlook = empty
      ? `You have no job in the queue, so the limit is 0 or other people's jobs fill it. Tasks wait ${span}.`
      : "Tasks wait until some of your jobs have ended.";
    console.warn(
      `Slurm takes no more jobs for now (${limit}). ${outlook} Waiting uses none of their attempts.`,
    );
  }
}
