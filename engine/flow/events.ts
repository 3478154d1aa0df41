import type { Fingerprint } from "./call.ts";
import type { Encoded } from "../values/encoded.ts";

/** All that a flow keeps track of. Only tasks, blocks and services are components. */
export type WorkKind = "task" | "block" | "service" | "action" | "cycle";

export type WorkState = "pending" | "running" | "done" | "failed" | "cancelled";

/** Where in a graph something happened. */
export interface Place {
  cycle: number;
  step?: number;
  /** The node's id in the drawn graph: `sub:inner` inside a subgraph. */
  node?: string;
  /** Tells this run of the node from all others in its cycle, the same way on every replay. */
  path?: string;
}

/** What runs a piece of code. `node` is JavaScript or TypeScript, under Node or Electron. */
export type Runtime = "node" | "python";

/** As a record has it, which leaves out the default. */
export function recordedRuntime(code: CodeRef | null): Runtime | undefined {
  return code?.runtime === "node" ? undefined : code?.runtime;
}

/** How a worker finds a task or an agent's class. */
export interface CodeRef {
  runtime: Runtime;
  /** The module whose top level defines it: a URL for `node`, and for `python` what `pythonModule` gives. */
  module: string;
  name: string;
  /** Its number among that module's definitions of the same name. */
  ordinal: number;
}

/**
 * What a flow reports as it goes. `V` is the form of users' values: encoded in memory, stored in the journal.
 * Times (`at`) are milliseconds since the epoch.
 */
export type FlowEvent<V = Encoded> =
  | SubmitEvent<V>
  | PlacedEvent
  | StartEvent
  | ProgramEvent
  | RetryEvent<V>
  | EndEvent<V>
  | ReadyEvent<V>
  | FailingEvent
  | MetricEvent<V>;

export type Anew = "retried" | "replaced";

export interface SubmitEvent<V = Encoded> {
  t: "submit";
  at: number;
  uid: string;
  kind: WorkKind;
  name: string;
  /** What replay and comparison know it by. */
  key: string;
  fingerprint?: Fingerprint | undefined;
  /** Set when it takes the place of a recorded failure, or of a recorded result. */
  anew?: Anew | undefined;
  /** The uid of its owner; null for the run. */
  owner: string | null;
  /** For a service, which the run owns: the uid of the work that launched it, or null for the run's own code. */
  caller?: string | null | undefined;
  /** For work that a tick of its owner started: the loop's name, the agent's execution and a count, as in `watch 1.17`. */
  tick?: string | undefined;
  /** The span around it, when that is not its owner's. */
  span?: string | undefined;
  backend?: string | undefined;
  args: V;
  /** A task's own. */
  version?: string | number | undefined;
  /** The names of a task's positional parameters, as far as they are known. "" is one with no name. */
  parameters?: string[] | undefined;
  /** The uids that the placeholders in `args` stand for. */
  dependencies?: string[] | undefined;
  place?: Place | undefined;
  /** For an action, its agent's uid. */
  service?: string | undefined;
  /** For a service, the user's file that holds its class, and the class's name. */
  agent?: { file: string; name: string; gpus?: number | undefined } | undefined;
  /** For a task or a service whose code is not for `node`. */
  runtime?: Runtime | undefined;
  /** Set for a task that is a command. */
  command?: true | undefined;
}

/** Where an execution stands with a cluster's scheduler. */
export interface Placement {
  /** The scheduler's id, such as `4121_7`; null until it has given one. */
  job: string | null;
  node: string | null;
  /** Why it waits, in the scheduler's words; null when it does not. */
  reason: string | null;
  /** How often the scheduler has put it back in the queue. */
  requeues: number;
}

export interface PlacedEvent extends Placement {
  t: "placed";
  at: number;
  uid: string;
  execution: number;
}

/** It comes again for the same execution when a cluster's job is requeued, or taken over by a resume. */
export interface StartEvent {
  t: "start";
  at: number;
  uid: string;
  attempt: number;
  /** Counts every start, also those that a crash cut short. It names the folder and the output files. */
  execution: number;
  slot?: number | undefined;
  /** How many slots it holds, when that is more than one. */
  slots?: number | undefined;
  /** Who really ran it: `thread 3`, `process 4121`. */
  worker?: string | undefined;
  /** How many it asked for, where that is not its number of slots: a batch job takes one slot. */
  cpus?: number | undefined;
}

/** What a command has started. A secret of the environment is replaced by its variable's name. */
export interface Program {
  argv: string[];
  /** The file that `argv[0]` meant there. Null if there was none. */
  executable: string | null;
  /** Where that leads, if it is a link or lies behind one. */
  target?: string | undefined;
}

export interface ProgramEvent extends Program {
  t: "program";
  at: number;
  uid: string;
  execution: number;
}

/** An attempt failed, and another will follow. */
export interface RetryEvent<V = Encoded> {
  t: "retry";
  at: number;
  uid: string;
  error: V;
  /** How long it waits before it asks for a slot again. */
  delayMs?: number | undefined;
}

export interface EndEvent<V = Encoded> {
  t: "end";
  at: number;
  uid: string;
  state: "done" | "failed" | "cancelled";
  /** The result, or what was thrown. */
  value: V;
  /** The futures of one group settled in one turn of the event loop. */
  group?: number | undefined;
  /** For an action, its agent's state after it. Absent when the action changed nothing. */
  agentState?: V | undefined;
  /** The uids whose failures led to this one. */
  causes?: string[] | undefined;
  /** A hash of what blocks gave it as dependencies. Blocks run again on replay, and may then give otherwise. */
  inputs?: string | undefined;
}

/** An agent's state after its start-up, or after a tick or a shutdown that changed it. */
export interface ReadyEvent<V = Encoded> {
  t: "ready";
  at: number;
  uid: string;
  agentState: V;
  /** After a start-up, the names of its loops, if it has any. */
  loops?: string[] | undefined;
  /** After a tick, which one. */
  tick?: string | undefined;
}

/** An owner has not survived these failures, or never looked at them. It may yet be cut short, with no `end`. */
export interface FailingEvent {
  t: "failing";
  at: number;
  /** Null for the run. */
  uid: string | null;
  causes: string[];
}

export interface MetricEvent<V = Encoded> {
  t: "metric";
  at: number;
  name: string;
  step: number;
  value: V;
  key: string;
  place?: Place | undefined;
  /** The uid of the work whose code made it. Absent for the run's own. */
  owner?: string | undefined;
}
