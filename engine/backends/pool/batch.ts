import type { Job, JobListener, ReadyTask, Runner, RunningJob } from "../../flow/backend.ts";
import type { Encoded } from "../../values/encoded.ts";

/** A job that waits in a batch. What it is told meanwhile is passed on if it starts. */
export class BatchedJob implements RunningJob {
  private running: RunningJob | undefined;
  private abortedFor: Encoded | undefined;
  private killed = false;

  constructor(
    readonly job: Job,
    readonly listener: JobListener,
  ) {}

  began(running: RunningJob): void {
    this.running = running;
    if (this.abortedFor !== undefined) running.abort(this.abortedFor);
    if (this.killed) running.kill();
  }

  abort(reason: Encoded): void {
    this.abortedFor = reason;
    this.running?.abort(reason);
  }

  kill(): void {
    this.killed = true;
    this.running?.kill();
  }
}

/** Short tasks that go to a worker in the message of another, and then take turns on its slot. */
export class Batch implements Runner {
  private readonly tasks: ReadyTask[] = [];
  private readonly members: BatchedJob[] = [];
  private begun = 0;

  /** `onEmpty` is called once, with the tasks that have to be queued again. */
  constructor(private readonly onEmpty: (returned: ReadyTask[]) => void) {}

  /** How many have neither begun nor been recalled. */
  get waiting(): number {
    return this.members.length - this.begun;
  }

  jobs(): Job[] {
    return this.members.map(({ job }) => job);
  }

  /** The task is then to be dispatched with this batch as its runner. */
  add(task: ReadyTask): void {
    this.tasks.push(task);
  }

  run(job: Job, listener: JobListener): RunningJob {
    const member = new BatchedJob(job, listener);
    this.members.push(member);
    return member;
  }

  /** The worker has gone on to the first that was waiting. */
  next(): BatchedJob {
    const member = this.members[this.begun] as BatchedJob;
    this.begun++;
    if (this.waiting === 0) this.onEmpty([]);
    return member;
  }

  /** Those that are waiting are certain not to run on this worker. */
  recall(): void {
    if (this.waiting === 0) return;
    this.members.length = this.begun;
    const returned = this.tasks.splice(this.begun);
    for (const task of returned) task.returned();
    this.onEmpty(returned);
  }
}
