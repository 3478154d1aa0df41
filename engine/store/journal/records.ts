// The records of a journal, which is the truth about a run: docs/journal-format.md.
//
// A journal has one writer and is only appended to. No other folder knows its bytes. A change that an earlier
// version would misread needs a new format.
import type { CacheRecord } from "./cache-records.ts";
import type { FlowEvent, Place, Runtime } from "../../flow/events.ts";
import type { PythonChoice } from "../../flow/python.ts";
import type { Attributes, LogRecord as Log, SpanRecord } from "../../telemetry/records.ts";
import type {
  ContinueRecord,
  ControlsRecord,
  EditRecord,
  ForkOrigin,
  ForkRecord,
  PauseRecord,
} from "./control-records.ts";
import type { ReplayRecord } from "./replay-records.ts";
import type { StepContext } from "./routes.ts";
import type { StoreRecord, UnstoreRecord } from "./store-records.ts";
import type { Stored } from "./value-reader.ts";
import type { LimitsRecord, MetersRecord } from "./budget-records.ts";

export const JOURNAL_FORMAT = 2;

export type RunStatus = "running" | "paused" | "done" | "failed" | "cancelled" | "interrupted";

/** One line of a journal. `V` is the form of users' values, as in `FlowEvent`. */
export type JournalRecord<V = Stored> =
  | HeaderRecord
  | BeginRecord<V>
  | ProvenanceRecord
  | DiffRecord<V>
  | FinishRecord<V>
  | FlowEvent<V>
  | ReplayRecord<V>
  | CacheRecord
  | GraphRecord
  | StepRecord<V>
  | StateRecord<V>
  | NodeRecord<V>
  | EdgeRecord
  | CheckpointRecord<V>
  | WritesRecord<V>
  | StoreRecord<V>
  | UnstoreRecord
  | LeftRecord<V>
  | TurnRecord<V>
  | PauseRecord<V>
  | ContinueRecord
  | ControlsRecord
  | LimitsRecord
  | MetersRecord
  | EditRecord<V>
  | ForkRecord<V>
  | SpanRecord
  | LogRecord<V>;

/** The fields, of any record, that hold one of users' values. */
export const VALUE_FIELDS = [
  "args",
  "value",
  "error",
  "agentState",
  "settings",
  "graphState",
  "body",
] as const;

/** Always the first line. It is repeated where a run goes on in a later format, which makes earlier readers refuse it. */
export interface HeaderRecord {
  t: "run";
  format: number;
  at: number;
  id: string;
  traceId: string;
  /** The first digits of the span ids that are derived from uids. */
  spanPrefix: string;
  campaign: string;
  /** The campaign's file, from the workspace; null for a plain script, which cannot be resumed. */
  file: string | null;
  /** The caller's own name for the run, from `startRun`. */
  key?: string | undefined;
  fork?: ForkOrigin | undefined;
  /** What it was made from, if no campaign ran here. A trace has all its spans recorded, and none derived. */
  imported?: "trace" | "summary" | undefined;
}

export interface BackendInfo {
  name: string;
  kind: string;
  /** Null when there is no limit. */
  slots: number | null;
}

/** What made the run, so that it can be made again. */
export interface Provenance {
  host: string;
  pid: number;
  versions: Record<string, string>;
  /** The version of each npm package that the user's files import. */
  packages?: Record<string, string> | undefined;
  gitCommit: string | null;
  /** Each of the user's files, from the workspace, with the SHA-256 of its text. */
  sources: Record<string, string>;
  /** Those of the files that are not as the commit has them. It is added up from `diff` records. */
  uncommitted?: string[] | undefined;
  /** The campaign's own, if that is not `node`. */
  runtime?: Runtime | undefined;
  /** The run's own interpreter, if it has Python code or was given one. */
  python?: PythonChoice | undefined;
  /** Those that have run its code, the latest last. A backend may have its own. */
  interpreters?: Interpreter[] | undefined;
}

export interface Interpreter {
  path: string;
  version: string;
  /** The version of each that is installed, by name. */
  packages: Record<string, string>;
}

/** Adds to the provenance of the latest start. Python's is known only as its code is loaded. */
export interface ProvenanceRecord {
  t: "provenance";
  at: number;
  sources: Record<string, string>;
  python: PythonChoice;
  interpreter?: Interpreter | undefined;
  /** How that differs from the one that an earlier start had, for people. */
  changed?: string[] | undefined;
}

/** A file against the commit. An `ignored` one is one that git ignores, and an `outside` one is not in its repository. */
export type SourceState = "committed" | "modified" | "untracked" | "ignored" | "outside";

/** How some of the latest start's files differ from its commit. */
export interface DiffRecord<V = Stored> {
  t: "diff";
  at: number;
  /** By the path from the workspace. */
  files: Record<string, SourceState>;
  /** Why the diff leaves out a file that is modified or untracked. */
  omitted: Record<string, string>;
  /** A unified diff, with paths from the repository's root. */
  value: V;
}

/** A process has taken the run: at the start, and at each resume. */
export interface BeginRecord<V = Stored> {
  t: "begin";
  at: number;
  /** That of the records up to the next `begin`. Absent in format 1. */
  format?: number | undefined;
  retryFailed?: true | undefined;
  /** It holds for the later starts too, and for forks. */
  noCache?: true | undefined;
  /** The campaign is a plain graph, which can be sent more turns. */
  graph?: true | undefined;
  settings: V;
  /** The settings as they were given, before the schema's defaults and transforms. */
  args: V;
  backends: BackendInfo[];
  /** Paths in the result that may differ between runs that agree. */
  ignore: string[];
  /** Null for an imported run. */
  provenance: Provenance | null;
}

export interface FinishRecord<V = Stored> {
  t: "finish";
  at: number;
  /** `paused` is a run whose process has ended at a question or a limit, to be resumed with the answer or more room. */
  status: Exclude<RunStatus, "running">;
  /** The result, or what was thrown. */
  value: V;
  /** The uids whose failures ended the run. */
  causes?: string[] | undefined;
}

export interface GraphDrawing {
  /** A hash of the rest. */
  id: string;
  name: string;
  /** Ids as LangGraph draws them, with `__start__`, `__end__`, and `sub:inner` inside a subgraph. */
  nodes: { id: string; name: string }[];
  edges: { source: string; target: string; conditional: boolean }[];
}

/** Says which graph a cycle runs. */
export interface GraphRecord {
  t: "graph";
  at: number;
  cycle: number;
  id: string;
  /** Only the first time that a process runs this graph. `keys` are those of its state. */
  drawing?: (Omit<GraphDrawing, "id"> & { keys: string[] }) | undefined;
}

/** A step is about to start from this state. */
export interface StepRecord<V = Stored> extends StepContext {
  t: "step";
  at: number;
  step: number;
  cycle: number;
  /** The id of the checkpoint that it starts from. */
  checkpoint: string;
  /** Only for a cycle's first step, since any other starts from the state after the one before. */
  graphState?: V | undefined;
}

/** The state after a step. */
export interface StateRecord<V = Stored> {
  t: "state";
  at: number;
  step: number;
  graphState: V;
}

/** `waiting` is a node that asked a question through LangGraph's `interrupt()`. */
export type NodeState = "running" | "waiting" | "done" | "failed" | "cancelled";

export interface NodeRecord<V = Stored> {
  t: "node";
  at: number;
  place: Required<Place>;
  state: NodeState;
  error?: V | undefined;
}

/** An edge was taken. It need not be in the drawing: a `Command` can jump anywhere. */
export interface EdgeRecord {
  t: "edge";
  at: number;
  cycle: number;
  source: string;
  target: string;
}

/** LangGraph's checkpoint, with the channels that changed. Only replay reads it. */
export interface CheckpointRecord<V = Stored> {
  t: "checkpoint";
  at: number;
  thread: string;
  value: V;
}

/** What one node wrote in a step that may not have ended. Only replay reads it. */
export interface WritesRecord<V = Stored> {
  t: "writes";
  at: number;
  thread: string;
  value: V;
}

/** What a cycle has left for the next on its thread, where that is not just the state after its last step. */
export interface LeftRecord<V = Stored> {
  t: "left";
  at: number;
  /** The cycle's uid. */
  thread: string;
  /** By graph and key. The top-level graph is "". */
  value: V;
}

/** The input of a turn of a graph's conversation. A later record with the same number replaces it. */
export interface TurnRecord<V = Stored> {
  t: "turn";
  at: number;
  /** From 2, since the run's settings are the first. */
  number: number;
  args: V;
}

export type { Attributes, SpanRecord };
export type LogRecord<V = Stored> = Log<V>;
