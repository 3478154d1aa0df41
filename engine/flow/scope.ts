import type { Encoded } from "../values/encoded.ts";
import type { CodeRef, WorkState } from "./events.ts";
import type { PythonSetup } from "./python.ts";

/** What every thread and process that works for a run knows of it. */
export interface RunInfo {
  dir: string;
  traceId: string;
  spanPrefix: string;
  /** Absent in an order that an earlier version left with Slurm. */
  python?: PythonSetup | undefined;
}

export interface Resources {
  cpus?: number;
  /** Devices of its own, in CUDA_VISIBLE_DEVICES. Below 1, a share of one. */
  gpus?: number;
  memoryMb?: number;
  timeMinutes?: number;
}

export interface RetryPlan {
  maxAttempts: number;
  delayMs: number;
  factor: number;
  jitter: number;
}

interface BaseRequest {
  name: string;
  args: Encoded;
  /** The span that is open around the call, when it is not the owner's. */
  span?: string | undefined;
  /** An error that the call met before it reached the scheduler. It is recorded as the outcome. */
  refusal?: Encoded | undefined;
}

export interface CodeRequest extends BaseRequest {
  backend?: string | undefined;
  /** Null for a closure. */
  code: CodeRef | null;
  /** The stack's line for the definition, for errors that concern it. */
  site: string;
  /** The function or class itself. It stays behind when the request crosses to another thread. */
  local?: unknown;
}

export interface TaskRequest extends CodeRequest {
  kind: "task";
  version?: string | number | undefined;
  retry?: RetryPlan | undefined;
  retryOn?: ((error: Encoded) => boolean | Promise<boolean>) | undefined;
  timeoutMs?: number | undefined;
  resources?: Resources | undefined;
  command?: true | undefined;
  cache?: boolean | undefined;
  parameters?: string[] | undefined;
}

export interface ServiceRequest extends CodeRequest {
  kind: "service";
  gpus?: number | undefined;
  version?: string | number | undefined;
}

export interface ActionRequest extends BaseRequest {
  kind: "action";
  service: string;
}

export type Request = TaskRequest | ServiceRequest | ActionRequest;

export interface Outcome {
  state: "done" | "failed" | "cancelled";
  /** The result, or what was thrown. */
  value: Encoded;
  /** The same by reference, from work that ran on the campaign's own thread. */
  held?: Held | undefined;
}

export interface Held {
  thrown: boolean;
  value: unknown;
}

/** Submitted work, as the thread that submitted it sees it. */
export interface Ticket {
  readonly uid: string;
  readonly state: WorkState;
  /** Sets the one listener to changes of `state`, by which a worker's copy of the future is kept current. */
  onChange?(listener: () => void): void;
  cancel(): void;
}

/** A span, a log record, what a worker has loaded, or what a command has started or been given. The flow only adds where it was made. */
export interface Note {
  t: "span" | "log" | "provenance" | "program" | "inputs";
}

/** The scheduler as seen from inside one owner: directly, or from a worker by messages. */
export interface Scope {
  readonly run: RunInfo;
  /** The owner's uid; null for the run itself. */
  readonly uid: string | null;
  submit(request: Request, dependencies: Ticket[]): Ticket;
  /** Gives the uid of the agent. */
  launch(request: ServiceRequest, dependencies: Ticket[]): Promise<string>;
  /** Counts as looking at a failure, and as waiting. */
  watch(ticket: Ticket, listener: (outcome: Outcome) => void): void;
  metric(name: string, value: Encoded, step: number | undefined): void;
  note(note: Note): void;
  /** An id that replay gives again, in code that replay runs again. Elsewhere nothing. */
  stableId(label: string): string | undefined;
}
