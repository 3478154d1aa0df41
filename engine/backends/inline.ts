import { AsyncLocalStorage } from "node:async_hooks";
import { availableParallelism } from "node:os";
import { now } from "../system/clock.ts";
import { Fence } from "../system/fence.ts";
import type {
  AgentWorker,
  Backend,
  Executor,
  Job,
  JobListener,
  JobResult,
  ReadyTask,
  RunningJob,
} from "../flow/backend.ts";
import type { TaskContext } from "../flow/async-context.ts";
import type { CodeRef } from "../flow/events.ts";
import { LocalScope } from "../flow/scheduler/local-scope.ts";
import { checkOptions, TEXT } from "../flow/task-options.ts";
import { SlotExecutor, type Workers } from "./queue/slot-executor.ts";
import { decode } from "../values/decode.ts";
import type { Encoded } from "../values/encoded.ts";
import { Attempt, Invoker } from "./worker/invoker.ts";
import { openPools, taskFolders, type WorkDirOption } from "./local-options.ts";
import type { PythonOption } from "./python/interpreter.ts";
import { localGpus } from "./gpus/devices.ts";
import { captureOutput } from "./os/output-capture.ts";
import { attemptsWithPrograms, endPrograms, guardTaskPrograms } from "./os/task-programs.ts";

/** Each Python task takes a process, so those do have a limit: the machine's cores, and at least this. */
const MIN_PYTHON_SLOTS = 8;

/** Runs tasks on the campaign's own thread, with no limit on how many. It is the one backend that runs closures. */
export function inline(options: WorkDirOption & PythonOption = {}): Backend {
  checkOptions("inline()", options, { workDir: TEXT, python: TEXT });
  const pythonSlots = Math.max(MIN_PYTHON_SLOTS, availableParallelism());
  return {
    kind: "inline",
    slots: null,
    slotsFor: ({ cpus = 1 }) => Math.min(cpus, pythonSlots),
    open(run): Executor {
      captureOutput();
      guardTaskPrograms();
      // A task must not inherit the async context of whatever happened to set it off.
      const inRunContext = AsyncLocalStorage.snapshot();
      const fence = Fence.of(run.dir);
      const agentWorker = (): AgentWorker => new InlineWorker(taskFolders(run, options), fence, inRunContext);
      const shared = agentWorker();
      const python = new SlotExecutor(pythonSlots, openPools(pythonSlots, {}, run, options), false);
      return new InlineExecutor(this.slots ?? Infinity, python, {
        local: true,
        gpus: localGpus(run.dir),
        oneEnvironment: true,
        run: (job, listener) => shared.run(job, listener),
        prepare() {},
        agentWorker,
        close: () => shared.close(),
      });
    },
  };
}

class InlineExecutor extends SlotExecutor {
  constructor(
    limit: number,
    private readonly python: Executor,
    workers: Workers,
  ) {
    super(limit, workers);
  }

  override submit(task: ReadyTask): void {
    if (task.nextJob().code?.runtime === "python") this.python.submit(task);
    else super.submit(task);
  }

  override dropCancelled(): void {
    super.dropCancelled();
    this.python.dropCancelled();
  }

  override prepare(code: CodeRef): void {
    if (code.runtime === "python") this.python.prepare(code);
  }

  override agentWorker(code: CodeRef | null, gpus?: number): AgentWorker {
    return code?.runtime === "python" ? this.python.agentWorker(code, gpus) : super.agentWorker(code, gpus);
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.python.close()]);
  }
}

class InlineWorker implements AgentWorker {
  private readonly invoker = new Invoker();
  private readonly attempts = new WeakSet<TaskContext>();

  constructor(
    private readonly workDir: string,
    private readonly fence: Fence,
    private readonly inRunContext: (fn: () => void) => void,
  ) {}

  run(job: Job, listener: JobListener): RunningJob {
    const attempt = new Attempt(job, this.workDir);
    this.attempts.add(attempt);
    let open = true;
    let reason: Encoded = null;
    const end = (result: JobResult): void => {
      if (open) listener.ended(result);
      open = false;
    };
    const abandon = (result: () => JobResult): void => {
      if (!open) return;
      void endPrograms(attempt);
      end(result());
    };
    this.inRunContext(() =>
      queueMicrotask(() => {
        if (Attempt.aborted(attempt)) return end({ at: now(), thrown: true, value: reason });
        // The scheduler is about to learn the same, and to give the job up.
        if (this.fence.replaced) return;
        listener.started("campaign's thread");
        // The job's code may keep this thread, which is also the journal's, for hours.
        if (listener.scope instanceof LocalScope) listener.scope.scheduler.recorder.flush();
        void Promise.resolve(this.invoker.run(job, listener.scope, attempt)).then(end);
      }),
    );
    return {
      abort: (why) => {
        reason = why;
        Attempt.abort(attempt, decode(why));
      },
      giveUp: (why) => abandon(() => this.invoker.giveUp(why)),
      // Code on this thread cannot be ended, only given up.
      kill: () => abandon(() => ({ at: now(), thrown: true, value: reason, lost: true })),
    };
  }

  /** This thread may outlive the run, so no guard would end what is left. */
  async close(): Promise<void> {
    const own = attemptsWithPrograms().filter((attempt) => this.attempts.has(attempt));
    await Promise.all(own.map(async (attempt) => endPrograms(attempt)));
  }
}
