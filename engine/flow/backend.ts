/**
 * `flow` holds the contracts that the rest of the engine shares. `api/` has the functions that users call, and
 * `scheduler/` decides what runs. This file is the contract between the scheduler and a backend.
 *
 * The scheduler owns dependencies, retries, replay and the record. An executor owns its queue, its slots and its
 * workers. Every task that is dispatched is either returned, or ended exactly once.
 */
import type { Encoded } from "../values/encoded.ts";
import type { CodeRef, Placement } from "./events.ts";
import type { Resources, RunInfo, Scope, ServiceRequest, TaskRequest } from "./scope.ts";

/** How long work has to obey its signal before it is ended by force. */
export const GRACE_MS = 2000;

/** A place to run, as a campaign declares it. It holds nothing until a run opens it. */
export interface Backend {
  readonly kind: string;
  /** @internal Null when there is no limit. */
  readonly slots: number | null;
  /** @internal How many slots a task takes. Default: its cpus. */
  slotsFor?(resources: Resources): number;
  /** @internal How many cores it asks for on a task's behalf. Default: as many as the task takes slots. */
  cpusFor?(resources: Resources): number;
  /** @internal Why it cannot run this, as the rest of a sentence that starts with the task's name. */
  objection?(request: TaskRequest | ServiceRequest): string | undefined;
  /** @internal */
  open(run: RunInfo): Executor;
}

/** One attempt of a task, or one call into an agent. */
export interface Job {
  type: "task" | "startup" | "action" | "tick" | "shutdown";
  uid: string;
  name: string;
  attempt: number;
  execution: number;
  args: Encoded;
  /** The values of the dependencies that `args` has placeholders for. */
  arrivals: Encoded[];
  /** For a task and a start-up; its module is one that a worker can import. */
  code?: CodeRef | null | undefined;
  /** The function or class itself, for a backend that stays on this thread. */
  local?: unknown;
  resources?: Resources | undefined;
  /** The devices that its backend has given it. */
  gpus?: GpuGrant | undefined;
  /** For a command whose inputs the cache must know. Execution 0 only reports them, and starts no program. */
  cached?: boolean | undefined;
  /** For an executor that `keepsTime`. */
  timeoutMs?: number | undefined;
  /** For a start-up, the state to restore first. */
  agentState?: Encoded | undefined;
}

export interface GpuGrant {
  /** Which of the backend's machines, from 0. */
  host: number;
  /** As CUDA_VISIBLE_DEVICES names them. */
  devices: string[];
}

/** An agent, for a backend that would like its worker back. */
export interface Suspendable {
  /** It has nothing running or waiting, nor any work of its own. */
  readonly idle: boolean;
  /** If it is idle, shuts it down and closes its worker. It starts again from its state when it is next needed. */
  suspend(reason: string): Promise<void>;
}

/** A method that an agent runs again and again. */
export interface Loop {
  name: string;
  /** From the end of one tick to the start of the next. */
  intervalMs: number;
}

export interface JobResult {
  at: number;
  thrown: boolean;
  value: Encoded;
  /** The agent's state, when the job changed it. */
  agentState?: Encoded | undefined;
  /** After a start-up, the loops that the agent has. */
  loops?: Loop[] | undefined;
  /** The worker is gone. */
  lost?: boolean | undefined;
  /** The action's code runs on, so its agent's state is no longer to be trusted. */
  givenUp?: boolean | undefined;
  /** Another attempt would end the same way. */
  fatal?: boolean | undefined;
  /** No other job of this code can run on this backend either. */
  unloadable?: boolean | undefined;
  /** The worker takes no other job. The result counts once it has been ended, with all that it started. */
  last?: boolean | undefined;
  /** The worker's milliseconds on a task that started no other work. */
  took?: number | undefined;
}

export interface JobListener {
  /** Takes what the job's code submits and records. */
  readonly scope: Scope;
  /** For a start-up. */
  readonly agent?: Suspendable;
  /** Where it stands in a cluster. With a reason it is waiting, even if it had started. */
  placed?(placement: Placement): void;
  /** Not called for a job that could not start. `at` is for a start that is heard of late. */
  started(worker: string, at?: number): void;
  /** Called exactly once, never from within `run`, and only when the job's code has stopped or is given up. */
  ended(result: JobResult): void;
}

export interface RunningJob {
  /** Aborts the job's signal. */
  abort(reason: Encoded): void;
  /** Ends an action without ending its worker. A worker that is blocked does not hear it. */
  giveUp?(reason: Encoded): void;
  kill(): void;
}

/** Whatever can be given a job to run. */
export interface Runner {
  run(job: Job, listener: JobListener): RunningJob;
}

/** A worker that one agent has to itself. */
export interface AgentWorker extends Runner {
  /** False once the worker is gone. */
  readonly alive?: boolean;
  /** Resolves when nothing of it is left running. */
  close(): Promise<void>;
}

/** The share of a backend that one attempt holds. */
export interface Slot {
  /** The row of the timeline that it is drawn in. Undefined on a backend with no limit. */
  readonly lane: number | undefined;
  readonly cpus: number;
  /** The attempt waits for work of its own, which may borrow the slot. */
  wait(): void;
  /** Ends one `wait`. `deliver` is called when the attempt may go on. */
  resume(deliver: () => void): void;
  /** Called once, when the attempt is over. */
  release(): void;
}

/** A task that is ready to run, as its executor sees it. */
export interface ReadyTask {
  readonly request: Pick<TaskRequest, "resources" | "command">;
  readonly cpus: number;
  /** How many tasks it is nested in. Infinity under an agent, which a task of any depth may be waiting for. */
  readonly depth: number;
  /** Once set, the executor drops it. */
  readonly cancelled: boolean;
  /** What `dispatch` is to be given. It changes nothing. */
  nextJob(): Job;
  /** Asked right before `dispatch`. If the run holds the task back, the executor drops it, and gets it again later. */
  detained(): boolean;
  /** The task calls `runner.run` at once. */
  dispatch(job: Job, slot: Slot, runner: Runner): void;
  /** Undoes `dispatch`, for a job that has not started and never will. The executor queues the task again. */
  returned(): void;
}

/** A backend in use. */
export interface Executor {
  /** Whether it runs closures. */
  readonly local: boolean;
  /** Whether it enforces `timeoutMs` itself, as it must when it hears of starts and ends late. */
  readonly keepsTime: boolean;
  /** Whether its jobs outlive this machine, so that the record must be on the disk before they are sent. */
  readonly durable: boolean;
  /** Queues the task, and dispatches it when its turn comes. */
  submit(task: ReadyTask): void;
  /** A queued task has been cancelled, and may have been holding up others. */
  dropCancelled(): void;
  /** Runs `fn` to its end while no task is dispatched ahead of its turn. */
  withoutPrefetch<T>(fn: () => Promise<T>): Promise<T>;
  /** A hint that tasks from this code's module are to come. */
  prepare(code: CodeRef): void;
  agentWorker(code: CodeRef | null, gpus?: number): AgentWorker;
  /** Resolves when nothing of it is left running. */
  close(): Promise<void>;
}
