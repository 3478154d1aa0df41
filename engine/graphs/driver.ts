// The seam between a run and a library of graphs.
//
// A driver knows how to draw, invoke, hold and restore one library's graphs, and nothing else. The run numbers the
// steps, decides where to stop, takes edits and answers, tries a failed step again, and writes every record.
//
// Each call that gives something is asynchronous, and its arguments and results are JSON, with users' values as
// `Encoded`. So a driver can forward them all to another process, provided that it keeps their order. Only a graph's
// output and errors are live values, since the campaign gets them as they are.
import type { Place } from "../flow/events.ts";
import { InputError } from "../system/input-error.ts";
import { EDIT_REFUSED } from "../store/journal/control-records.ts";
import type { GraphDrawing, NodeState } from "../store/journal/records.ts";
import type { Route } from "../store/journal/routes.ts";
import type { Encoded } from "../values/encoded.ts";
import type { ItemWrite } from "./graph-store.ts";

/** One graph with its input, for one cycle. The run calls `draw`, `restore`, and then `invoke` once or more. */
export interface GraphDriver {
  draw(): Promise<DrawnGraph>;
  /** Takes back what it saved in earlier processes, in order. Gives the id of the top-level graph's latest checkpoint. */
  restore(saved: Saved[]): Promise<string | undefined>;
  /**
   * Runs the graph from its latest checkpoint, or from its input if it has none, and rejects with what the graph
   * throws. It is called again after a question, an edit or a failure, and never while an earlier call is pending.
   * Nodes whose writes were saved must not run again.
   */
  invoke(invocation: Invocation): Promise<InvocationEnd>;
  /** Makes the pending `invoke` reject, without waiting for its nodes. */
  abort(reason: unknown): void;
  /**
   * Checks an edit of the state before the step that is held. It may run users' code, but changes nothing. Gives a
   * number for `applyEdit`, or rejects with `EditRefused`.
   */
  planEdit(request: EditRequest): Promise<number>;
  /** Replaces the values under the same checkpoint id. The run then aborts the invocation, and begins another. */
  applyEdit(plan: number): Promise<AppliedEdit>;
  /** For a cycle on a thread that has ended well: the values of its latest checkpoints. */
  threadValues?(): Promise<ThreadValues>;
  /** The cycle has ended, in whatever way. */
  close?(): void;
}

/** What a driver tells the run. */
export interface CycleListener {
  /** Before the first node of each superstep of the top-level graph. */
  stepStarting(start: StepStart): void;
  /**
   * The node must wait for the reply: this is where a run is held. A breakpoint sees the nodes of one superstep that
   * are reported in one turn of the event loop.
   */
  nodeStarting(node: NodeStart): Promise<NodeAdmission>;
  /** `cancelled` is a node that the library stopped because another one failed. */
  nodeEnded(id: string, state: Exclude<NodeState, "running">, error?: Encoded): void;
  /** `after` is for a checkpoint of the top-level graph that follows another. */
  checkpointSaved(value: Encoded, after?: { checkpoint: string; state: GraphState }): void;
  /** One node's writes, in a step that may not have ended, and the edges of the drawing that it takes. */
  writesSaved(value: Encoded, edges: Edge[]): void;
  /** A put or a delete in the cycle's `GraphStore`, with the node that made it. */
  itemWritten(write: ItemWrite, place?: NodePlace | null): void;
  /** Something that the user must know of the state that the next step starts from. */
  note(text: string): void;
}

/** What a driver is made with, on the campaign's thread. */
export interface CycleContext {
  /** The same in a fork or a copy of the run. */
  uid: string;
  /** From 0, across the run. */
  number: number;
  /** For a cycle that goes on from another: the number of their thread's first, and the values to start from. */
  thread?: { first: number; values: ThreadValues } | undefined;
  /** What a `thread_id` begins with: the run's id, or that of the run whose store it has inherited. */
  threadPrefix: string;
  /** The run's folder, for the codec. */
  dir: string;
  listener: CycleListener;
  /**
   * Runs code as the cycle's own, so that the cycle owns the work which it starts. `locate` says which node is making
   * a call. Identical calls are counted afresh each time, so enter once for each invocation.
   */
  enter<T>(locate: () => NodePlace | undefined, body: () => T): T;
}

/** By key. Keys with no value are left out. */
export type GraphState = Record<string, Encoded>;

/** By graph: "" for the top-level one, and a name for each subgraph that remembers between its calls. */
export type ThreadValues = Record<string, GraphState>;

export type NodePlace = Omit<Place, "cycle">;

export type Edge = Pick<GraphDrawing["edges"][number], "source" | "target">;

export interface DrawnGraph extends GraphDrawing {
  /** Those of its state. */
  keys: string[];
}

/** The value is the driver's own. The run reads only a checkpoint's `id`, which an edit leaves as it is. */
export interface Saved {
  t: "checkpoint" | "writes";
  value: Encoded;
}

export interface Invocation {
  /** From 0, in each process. */
  number: number;
  /** To the first of the questions with which the invocation before it ended. */
  answer?: Encoded | undefined;
}

export type InvocationEnd =
  | { status: "done"; output: unknown }
  /** `questions` is an array. */
  | { status: "asking"; questions: Encoded }
  /** At a breakpoint that the graph itself declares. */
  | { status: "stopped" };

export interface StepStart {
  /** The id of the checkpoint that the step starts from, which keeps the step's number through resumes and forks. */
  checkpoint: string;
  /** The checkpoint before that one. */
  parent: string | null;
  /** For an invocation's first step and after an edit. Any other step starts from the state that was last saved. */
  state?: GraphState | undefined;
  /** The choices that led here, in the step before. */
  routes: Omit<Route, "step">[];
  /** The keys of the state that are never recorded. */
  untracked: string[];
}

export interface NodeStart {
  /** Of this one attempt, and unique in the cycle. */
  id: string;
  invocation: number;
  /** Its id in the drawing. */
  node: string;
  /** Tells this run of the node from all others in the cycle, the same way on every replay. */
  path: string;
  /** Shared by the nodes that run in one superstep of one graph or subgraph. */
  superstep: string;
  /** For a node of a subgraph: the step that the node around it was admitted to. */
  within?: { step: number | undefined } | undefined;
}

export interface NodeAdmission {
  /** False when its invocation has been aborted. The node must then never start. */
  start: boolean;
  /** For the node's `NodePlace`. */
  step: number | undefined;
}

export interface EditRequest {
  /** An object of the keys to replace, with their values as the user gave them. */
  changes: Encoded;
  /** The numbers of the step that is held, and of the one that led to it. */
  step: number;
  stepBefore: number | null;
}

export interface AppliedEdit {
  /** To be saved, as with `checkpointSaved`. */
  checkpoint: Encoded;
  /** The values as the graph's schema has made them. */
  values: Encoded;
  /** What the edit came too late for. */
  notes: string[];
  start: StepStart;
}

export class EditRefused extends InputError {
  readonly code = EDIT_REFUSED;
}
