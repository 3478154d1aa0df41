// Asks a worker what only a worker knows, before a result is taken: a command's resolved spec, and Python's versions.
// Nothing of it is recorded, and on a cluster it runs here and not in a job.
import { threads } from "../backends/threads.ts";
import type { AgentWorker, Executor, Job } from "../flow/backend.ts";
import { passThroughCode } from "../flow/definitions.ts";
import { TaskFailed } from "../flow/errors.ts";
import type { CodeRef } from "../flow/events.ts";
import { Refused } from "../flow/scheduler/refused.ts";
import type { TaskWork } from "../flow/scheduler/task-work.ts";
import type { Note, Scope } from "../flow/scope.ts";
import type { InputsNote } from "../backends/commands/program-inputs.ts";
import { summarizeError } from "../values/error-summary.ts";

/** A command's function only says what to run, but its module may be slow to load. */
const MAX_PROBE_MS = 120_000;

export class Probes {
  private local: Executor | undefined;
  private readonly workers = new Map<string, AgentWorker>();
  private queue: Promise<unknown> = Promise.resolve();
  private closed = false;

  /** What the command's program would be given. */
  async inputs(task: TaskWork): Promise<InputsNote> {
    const [notes, failure] = await this.run(task, { ...task.nextJob(), execution: 0 });
    const note = notes.find((one): one is InputsNote => one.t === "inputs");
    return (
      note ?? {
        t: "inputs",
        digests: {},
        executable: null,
        problem: `its function failed on this host: ${failure}`,
      }
    );
  }

  /** A Python worker reports its interpreter before any job. */
  async interpreter(task: TaskWork): Promise<void> {
    const code = { ...passThroughCode, runtime: "python" } as const;
    await this.run(task, { ...task.nextJob(), execution: 0, code, args: [null], arrivals: [] });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.local?.close();
  }

  private run(task: TaskWork, job: Job): Promise<[Note[], string]> {
    const done = this.queue.then(() => this.perform(task, job));
    this.queue = done.catch(() => {});
    return done;
  }

  private perform(task: TaskWork, job: Job): Promise<[Note[], string]> {
    const notes: Note[] = [];
    if (this.closed || task.record.finished) return Promise.resolve([notes, "it was cancelled"]);
    const { run, recorder } = task.scheduler;
    const refusal = new TaskFailed("submission", "The function of a cached command can start no other work.");
    const scope: Scope = {
      run,
      uid: task.uid,
      submit: () => new Refused("failed", refusal),
      launch: () => Promise.reject(refusal),
      watch: (ticket, listener) => listener((ticket as Refused).outcome),
      metric() {},
      note: (note) =>
        note.t === "provenance" ? recorder.note(note, null, undefined) : void notes.push(note),
      stableId: () => undefined,
    };
    return new Promise((resolve) => {
      const timer = setTimeout(() => running.kill(), MAX_PROBE_MS).unref();
      const running = this.workerFor(task).run(job, {
        scope,
        started() {},
        ended({ thrown, value }) {
          clearTimeout(timer);
          resolve([notes, thrown ? summarizeError(value).message : ""]);
        },
      });
    });
  }

  private workerFor(task: TaskWork): AgentWorker {
    const { scheduler, request } = task;
    const code = request.code as CodeRef;
    const key = `${request.backend} ${code.runtime === "python" ? code.module.replace(/#[^#]*$/, "") : ""}`;
    const known = this.workers.get(key);
    if (known && known.alive !== false) return known;
    if (isOnCluster(task)) this.local ??= threads({ workers: 1 }).open(scheduler.run);
    const worker = ((isOnCluster(task) && this.local) || task.executor).agentWorker(code);
    this.workers.set(key, worker);
    return worker;
  }
}

export function isOnCluster({ scheduler, request }: TaskWork): boolean {
  return scheduler.backends.kindOf(request.backend) === "slurm";
}
