import type { Job, ReadyTask, Runner } from "../../flow/backend.ts";
import { isSmall } from "../protocol/batch-rows.ts";
import { SlotExecutor } from "../queue/slot-executor.ts";
import type { Lease } from "../queue/slots.ts";
import { Batch } from "./batch.ts";
import type { Pools } from "./pools.ts";

/** A round trip to a worker costs about this much, so a longer task gains little by sharing one. */
const MAX_SHORT_MS = { node: 0.25, python: 0.5 };
/** How many short runs in a row make a function count as short. */
const MIN_SHORT_RUNS = 8;
const MAX_BATCH_SIZE = 128;

/** A pool's executor. It learns which functions are short, and sends waiting calls of those in batches. */
export class BatchingExecutor extends SlotExecutor {
  /** By module, and then by the name of the function, whatever `with` has called the task. */
  private readonly shortRuns = new Map<string | undefined, Map<string | undefined, number>>();
  private openBatches = 0;
  private suspensions = 0;
  private readonly onNoBatch: (() => void)[] = [];

  constructor(private readonly pool: Pools) {
    super(pool.size, pool);
    pool.onResult = ({ code }, { took = Infinity }) => {
      const runs = this.shortRuns.get(code?.module) ?? new Map<string | undefined, number>();
      runs.set(
        code?.name,
        took < MAX_SHORT_MS[code?.runtime ?? "node"] ? (runs.get(code?.name) ?? 0) + 1 : 0,
      );
      this.shortRuns.set(code?.module, runs);
    };
  }

  override async withoutPrefetch<T>(fn: () => Promise<T>): Promise<T> {
    this.suspensions++;
    try {
      if (this.openBatches > 0) await new Promise<void>((resolve) => this.onNoBatch.push(resolve));
      return await fn();
    } finally {
      this.suspensions--;
    }
  }

  protected override runnerOn(lease: Lease): Runner {
    return { run: (job, listener) => this.pool.run(job, listener, this.batchBehind(job, lease)) };
  }

  private batchBehind(first: Job, lease: Lease): Batch | undefined {
    if (this.suspensions > 0 || lease.cpus !== 1 || !this.isShort(first)) return undefined;
    const queue = this.slots.queueAt(lease.depth);
    // At most half of one slot's share, so that the last of a queue is spread over all slots.
    const size = Math.min(MAX_BATCH_SIZE, Math.floor(queue.length / this.slots.limit / 2));
    const batch = new Batch((returned) => this.batchClosed(returned));
    for (let taken = 0; taken < size; taken++) {
      const task = queue.peekFront() as ReadyTask;
      const job = task.nextJob();
      if (!task.cancelled && !(task.cpus === 1 && this.fits(job, first))) break;
      queue.shift();
      if (task.cancelled || task.detained()) continue;
      batch.add(task);
      task.dispatch(job, lease.share(), batch);
    }
    if (batch.waiting === 0) return undefined;
    this.openBatches++;
    return batch;
  }

  private batchClosed(returned: ReadyTask[]): void {
    this.openBatches--;
    if (this.openBatches === 0) for (const resume of this.onNoBatch.splice(0)) resume();
    this.slots.putBack(returned);
  }

  private fits(job: Job, first: Job): boolean {
    if (job.code?.module !== first.code?.module || job.resources?.gpus || !this.isShort(job)) return false;
    // A Python task that names its cpus has other workers than one that does not.
    if (job.code?.runtime === "python" && job.resources?.cpus !== first.resources?.cpus) return false;
    // Large arguments travel alone: they would be sent again each time that their task is recalled.
    return isSmall([job.args, job.arrivals]);
  }

  private isShort({ code }: Job): boolean {
    return (this.shortRuns.get(code?.module)?.get(code?.name) ?? 0) >= MIN_SHORT_RUNS;
  }
}
