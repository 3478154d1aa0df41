import { createBirpc, type BirpcReturn } from "birpc";
import { startThread } from "../backends/os/blocking-programs.ts";
import { InputError } from "../system/input-error.ts";
import { entryPath } from "../system/installation.ts";
import { KEEP_ERROR_NAMES } from "../system/error-names.ts";
import { isPrinted, newBacklog, receivePrinted, type Printer } from "./thread/printing.ts";
import { type ThreadCalls, type ThreadEvents } from "./thread/thread-protocol.ts";

/** A run's thread, from the outside. */
export class CampaignThread {
  readonly calls: BirpcReturn<ThreadCalls, ThreadEvents>;
  /** Once the thread is gone: what went wrong, if it ended without finishing its journal. */
  readonly exited: Promise<Error | undefined>;
  private readonly backlog = newBacklog();
  private readonly thread = startThread(entryPath("run-thread"), {
    execArgv: [],
    workerData: { backlog: this.backlog },
  });

  constructor(file: string, printed: Printer = () => {}) {
    const { worker, terminate } = this.thread;
    let finished = false;
    let problem: Error | undefined;
    const events: ThreadEvents = {
      // Timers that the campaign left behind would keep its thread alive.
      finished: (reason) => {
        finished = true;
        problem = reason === undefined ? undefined : new Error(reason);
        void terminate();
      },
    };
    this.calls = createBirpc<ThreadCalls, ThreadEvents>(events, {
      post: (message) => worker.postMessage(message),
      on: (listener) =>
        worker.on("message", (message) =>
          isPrinted(message) ? receivePrinted(message, this.backlog, printed) : listener(message),
        ),
      timeout: -1,
      ...KEEP_ERROR_NAMES,
    });
    worker.on("error", (error: Error) => {
      problem = error;
    });
    this.exited = new Promise((resolve) => {
      worker.on("exit", (code) => {
        if (!finished)
          problem ??= new Error(`The campaign called process.exit(${code}). Return or throw instead.`);
        this.calls.$close(new InputError(problem ? `${file}: ${problem.message}` : "The run has ended."));
        resolve(problem);
      });
    });
  }

  async terminate(): Promise<void> {
    await this.thread.terminate();
    await this.exited;
  }
}
