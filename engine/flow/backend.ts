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
  /** @internal Why it cannot run this, as the rest of a sentence that starts with the task's name. */
  objection?(request: TaskRequest | ServiceRequest): string | undefined;
  /** @internal */
  open(run: RunInfo): Executor;
}

/** One attempt of a task, or one call into an agent. */
export interface Job {
  type: "task" | "startup" | "action" | "shutdown";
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
  /** For an executor that `keepsTime`. */
  timeoutMs?: number | undefined;
  /** For a start-up, the state to restore first. */
  agentState?: Encoded | undefined;
}

export interface JobResult {
  at: number;
  thrown: boolean;
  value: Encoded;
  /** The agent's state, when the job changed it. */
  agentState?: Encoded | undefined;
  /** The worker is gone. */
  lost?: boolean | undefined;
  /** The action's code runs on, so its agent's state is no longer to be trusted. */
  givenUp?: boolean | undefined;
  /** Another attempt would end the same way. */
  hopeless?: boolean | undefined;
  /** The worker's milliseconds on a task that started no other work. */
  took?: number | undefined;
  /** The next of its followers has begun, and so has the slot. */
  followed?: boolean | undefined;
}

/** Jobs that are to run one after another on the worker of the job that they follow. */
export interface Followers {
  readonly jobs: Job[];
  /** How many have neither begun nor been recalled. */
  readonly left: number;
  /** The first of those has begun. */
  next(running: RunningJob): JobListener;
  /** The rest are certain not to run there. */
  recall(): void;
}

export interface JobListener {
  /** Takes what the job's code submits and records. */
  readonly scope: Scope;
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

export interface Runner {
  /** False once its worker is gone. */
  readonly alive?: boolean;
  run(job: Job, listener: JobListener): RunningJob;
  /** Resolves when nothing of it is left running. */
  close(): Promise<void>;
}

/** A backend in use. The scheduler keeps to its slots, so it starts whatever it is given. */
export interface Executor extends Runner {
  /** Whether it runs closures. */
  readonly local: boolean;
  /** Whether it enforces `timeoutMs` itself, as it must when it hears of starts and ends late. */
  readonly keepsTime?: boolean;
  /** The execution as which an earlier process left this very job running. `run` then takes that one over. */
  inherited?(job: Job): number | undefined;
  /** Whether `run` takes followers. */
  readonly leads?: boolean;
  run(job: Job, listener: JobListener, followers?: Followers): RunningJob;
  /** A hint that tasks from this module are to come. */
  prepare(module: string): void;
  /** A worker of its own, for an agent. */
  resident(): Runner;
}
