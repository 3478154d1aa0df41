import { now } from "../../system/clock.ts";
import type { Job, JobListener, JobResult, Runner, Slot } from "../backend.ts";
import type { Placement } from "../events.ts";
import { JobControl } from "./job-control.ts";
import { LocalScope } from "./local-scope.ts";
import type { TaskWork } from "./task-work.ts";
import { TimeLimit } from "./time-limit.ts";

/** One attempt of a task, from its dispatch until its job ends or is returned. */
export class TaskAttempt implements JobListener {
  private readonly control = new JobControl();
  private phase: "starting" | "accepted" | "over" = "starting";
  private timeLimit: TimeLimit | undefined;
  /** Made on demand, since most tasks start nothing and record nothing. */
  private ownScope: LocalScope | undefined;

  constructor(
    private readonly task: TaskWork,
    private readonly execution: number,
    private readonly slot: Slot,
  ) {}

  get scope(): LocalScope {
    this.ownScope ??= new LocalScope(this.task, { slot: this.slot });
    if (this.phase === "over") this.ownScope.close();
    return this.ownScope;
  }

  run(job: Job, runner: Runner): void {
    this.task.scheduler.starts.add();
    this.control.running = runner.run(job, this);
  }

  cancel(reason: Error): void {
    this.timeLimit?.clear();
    this.control.interrupt(reason);
  }

  placed(placement: Placement): void {
    this.task.markPlaced(this.execution, placement);
    // A pause does not wait for a cluster's queue.
    if (placement.reason !== null) this.enter("accepted");
  }

  started(worker: string, at?: number): void {
    const { task } = this;
    const { command, timeoutMs } = task.request;
    task.markStarted(this.execution, worker, this.slot, at, task.scheduler.backends.cpusFor(task.request));
    task.cached?.started(at ?? now());
    this.enter("accepted");
    // Else a resume could give the same folder to the next execution, with this one's outputs in it.
    if (command) task.scheduler.recorder.flush();
    if (timeoutMs !== undefined && !task.cancelled && !task.executor.keepsTime) this.limitTo(timeoutMs);
  }

  ended(result: JobResult): void {
    this.close();
    this.task.attemptEnded(this.timeLimit?.judge(result) ?? result);
    this.slot.release();
  }

  returned(): void {
    this.close();
    this.slot.release();
  }

  private limitTo(timeoutMs: number): void {
    this.timeLimit = new TimeLimit(this.task.title, timeoutMs, (error) => {
      this.control.interrupt(error);
      this.task.children.cancel();
    });
  }

  private close(): void {
    this.enter("over");
    this.ownScope?.close();
    this.control.ended();
  }

  private enter(phase: "accepted" | "over"): void {
    if (this.phase === "starting") this.task.scheduler.starts.remove();
    if (this.phase !== "over") this.phase = phase;
  }
}
