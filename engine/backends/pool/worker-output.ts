import type { Job } from "../../flow/backend.ts";
import { outputPath, type OutputStream } from "../../flow/output-files.ts";
import { appendOutput } from "../os/output-capture.ts";

/** Puts what a worker's process writes to its own stdout and stderr into the files of the job that it is running. */
export class WorkerOutput {
  private job: Job | undefined;
  private running = false;
  private held: [OutputStream, Uint8Array][] = [];

  constructor(private readonly runDir: string) {}

  jobBegan(job: Job): void {
    this.job = job;
    this.running = true;
  }

  /** The worker is idle, so all that was held is its last job's. */
  jobsEnded(): void {
    this.flush();
    this.running = false;
  }

  /** In a batch the worker may be some jobs ahead, so the messages that it sent before this are read first. */
  add(stream: OutputStream, data: Uint8Array, inBatch: boolean): void {
    if (!this.running) return;
    this.held.push([stream, data]);
    if (!inBatch) this.flush();
    else if (this.held.length === 1) setImmediate(() => setImmediate(() => this.flush()));
  }

  private flush(): void {
    const { job, held } = this;
    if (!job || held.length === 0) return;
    this.held = [];
    for (const [stream, data] of held)
      appendOutput(outputPath(this.runDir, job.uid, job.execution, stream), data);
  }
}
