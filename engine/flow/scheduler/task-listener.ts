import type { JobListener, JobResult } from "../backend.ts";
import type { Placement } from "../events.ts";
import { LocalScope } from "./local-scope.ts";
import type { Lease } from "./slots.ts";
import type { TaskWork } from "./task-work.ts";

/** Hears of one attempt of a task. Its scope is made on demand, since most tasks start nothing and record nothing. */
export class TaskListener implements JobListener {
  private made: LocalScope | undefined;
  private over = false;

  constructor(
    private readonly task: TaskWork,
    private readonly execution: number,
    private readonly lease: Lease,
  ) {}

  get scope(): LocalScope {
    this.made ??= new LocalScope(this.task, { lease: this.lease });
    if (this.over) this.made.close();
    return this.made;
  }

  placed(placement: Placement): void {
    this.task.attemptPlaced(this.execution, placement);
  }

  started(worker: string, at?: number): void {
    this.task.attemptStarted(this.execution, worker, this.lease, at);
  }

  ended(result: JobResult): void {
    this.over = true;
    this.made?.close();
    this.task.attemptEnded(result);
    if (!result.followed) this.lease.release();
  }
}
