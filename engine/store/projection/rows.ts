import type { Anew, Placement, Program, WorkKind, WorkState } from "../../flow/events.ts";
import type { ErrorSummary } from "../../values/error-summary.ts";
import type {
  Attributes,
  BackendInfo,
  DiffRecord,
  GraphDrawing,
  NodeState,
  Provenance,
  RunStatus,
  SpanRecord,
} from "../journal/records.ts";
import type { Controls, ForkOrigin, PausePoint } from "../journal/control-records.ts";
import type { Change } from "../journal/replay-records.ts";
import type { StepContext } from "../journal/routes.ts";
import type { StoreRecord } from "../journal/store-records.ts";
import type { Stored, ValueReader } from "../journal/value-reader.ts";
import type { CacheTotals, TaskCache } from "./cache.ts";
import type { LimitChanges, Limits, Meters } from "../journal/budget-records.ts";

/** What the records of a journal add up to. Every row is JSON, and times are milliseconds since the epoch. */
export interface Rows {
  /** One row, under the key `RUN_KEY`. */
  run: RunRow;
  /** By uid. */
  work: WorkRow;
  /** `keys` are those of the graph's state. */
  graphs: GraphDrawing & { keys?: string[] };
  steps: StepRow;
  nodes: NodeRow;
  edges: EdgeRow;
  metrics: MetricRow;
  decisions: DecisionRow;
  spans: SpanRow;
  logs: LogRow;
  edits: EditRow;
  halts: HaltRow;
  /** By id. */
  storeWrites: StoreWriteRow;
  /** By their number, from 1. A fork's first are its parent's. */
  starts: StartRow;
}

export type TableName = keyof Rows;

export const RUN_KEY = "run";

/** Where one run's rows are kept: in memory for one look, or in the index. */
export interface Tables {
  get<T extends TableName>(table: T, key: string): Rows[T] | undefined;
  /** Adds or replaces. A row that is changed in place is always put again. */
  put<T extends TableName>(table: T, key: string, row: Rows[T]): void;
  /** In the order in which each key was first put. */
  all<T extends TableName>(table: T): Rows[T][];
  /** For tables in which `all` is costly. */
  unfinishedWork?(): WorkRow[];
}

/** A run as its readers see it, from memory or from the index. */
export interface RunData {
  run: RunRow;
  tables: Pick<Tables, "get" | "all">;
  values: ValueReader;
}

/** The records that a list of runs needs. */
export const HEADLINES = [
  "run",
  "begin",
  "provenance",
  "diff",
  "finish",
  "pause",
  "continue",
  "settings",
  "limits",
  "turn",
] as const;

export interface RunRow {
  id: string;
  campaign: string;
  file: string | null;
  key: string | null;
  traceId: string;
  spanPrefix: string;
  status: RunStatus;
  started: number;
  finished: number | null;
  /** The time of the latest record. */
  updated: number;
  settings: Stored;
  backends: BackendInfo[];
  ignore: string[];
  provenance: Provenance | null;
  /** Meaningful when the status is `done`. */
  result: Stored;
  error: ErrorSummary | null;
  /** The uids whose failures ended the run. */
  causes: string[];
  /** Tasks in each state. */
  tasks: Record<WorkState, number>;
  /** The latest to have started; null before the first. */
  cycle: number | null;
  step: number | null;
  /** Where it stands while its status is `paused`. `value` holds its questions, or a failed step's error. */
  pause: (PausePoint & { since: number; value?: Stored | undefined }) | null;
  controls: Controls;
  limits: Limits;
  /** Those that the user has put in place of the campaign's. */
  givenLimits: LimitChanges;
  /** Null for a run that has no limits. */
  meters: Meters | null;
  fork: ForkOrigin | null;
  imported: "trace" | "summary" | null;
  /** The user's files that differ from those of the start before the latest. */
  changedSources: string[];
  /** The versions of Node that earlier starts ran on, where they are not the latest's. */
  otherRuntimes: string[];
  /** What the latest start has kept although it no longer fits, or has stopped at. Only the first are listed. */
  changes: Change[];
  changeCount: number;
  /** The results that resumes have since replaced, or have yet to. The oldest first. */
  earlierResults: EarlierResult[];
  /** Its result replaced one that more work had gone into. */
  shortened: boolean;
  cache: CacheTotals;
  /** By span, the owner of each call of a model or a tool that has not ended. */
  openCalls?: Record<string, string | null> | undefined;
  /** Its campaign is a plain graph, which can be sent more turns. Unknown, and so false, in format 1. */
  isGraph: boolean;
  /** Those of its conversation: 1, and one more for each that was sent. */
  turns: number;
  /** How often a process has taken it. */
  starts: number;
}

/** The run's start, or a resume. */
export interface StartRow extends Pick<RunRow, "settings" | "backends" | "provenance"> {
  at: number;
  retryFailed: boolean;
  /** Null while it goes on, and if its process died. */
  ending: { at: number; status: RunStatus } | null;
  /** How many recorded outcomes it threw away, to run them again. */
  discarded: number;
  diffs: Pick<DiffRecord, "files" | "omitted" | "value">[];
}

export interface EarlierResult {
  finished: number;
  settings: Stored;
  result: Stored;
}

/** An intervention: these keys of the state were replaced before this step. */
export interface EditRow {
  at: number;
  step: number;
  value: Stored;
}

/** From this moment the run was paused or had no process, or from this moment it went on again. */
export interface HaltRow {
  at: number;
  halted: boolean;
}

export interface Placed {
  cycle: number | null;
  step: number | null;
  node: string | null;
}

export interface AttemptRow {
  attempt: number;
  execution: number;
  state: Exclude<WorkState, "pending">;
  started: number;
  finished: number | null;
  slot: number | null;
  /** How many it held, when that is more than one. */
  slots?: number | undefined;
  /** How many it asked for, where its slots do not say. */
  cpus?: number | undefined;
  worker: string | null;
  /** For a command, once it has come to start its program. */
  program?: Program | undefined;
  error: ErrorSummary | null;
  /** For one that was retried, the delay that followed it. */
  delayMs?: number | undefined;
}

/** One execution's latest place with a cluster's scheduler. It need not have started. */
export interface JobRow extends Placement {
  execution: number;
  /** When it was first handed to the scheduler. */
  queued: number;
}

/** A component, an action or a cycle. */
export interface WorkRow extends Placed {
  uid: string;
  kind: WorkKind;
  name: string;
  key: string;
  owner: string | null;
  /** The span around it, when that is not its owner's. */
  span: string | null;
  backend: string | null;
  service: string | null;
  graph: string | null;
  /** For a cycle on a thread, the one that it goes on from. */
  after?: string | undefined;
  /** For a cycle, the first step that it ever had. A fork there begins it afresh. */
  firstStep?: number | undefined;
  command: boolean;
  /** Its code is Python, so its values are shown as Python prints them. */
  python: boolean;
  state: WorkState;
  /** A resume or a fork took its outcome from the record. */
  reused: boolean;
  /** It was done before a resume that then never asked for it: the code, the settings or the path changed. */
  superseded: boolean;
  submitted: number;
  started: number | null;
  finished: number | null;
  /** The number of the latest attempt; 0 before the first. */
  attempts: number;
  /** Every start. After a resume it can be longer than `attempts`: one that was cut short does not count. */
  history: AttemptRow[];
  /** Only for work on a cluster. */
  jobs?: JobRow[] | undefined;
  args: Stored;
  /** The names of a task's positional parameters, as far as they are known. "" is one with no name. */
  parameters?: string[] | undefined;
  dependencies: string[];
  version?: string | number | undefined;
  /** Set when it takes the place of a recorded failure, or of a recorded result. */
  anew?: Anew | undefined;
  /** Only for a task with `cache: true`. */
  cache?: TaskCache | undefined;
  /** Meaningful when the state is `done`. */
  result: Stored;
  error: ErrorSummary | null;
  causes: string[];
  /** For a service its latest state, and for an action the state after it. */
  agentState?: Stored | undefined;
  /** For a service: a tick has changed its state. */
  ticked?: true | undefined;
  /** For an action of such an agent, which need not start from the state after the action before. */
  stateBefore?: Stored | undefined;
}

export interface StepRow extends StepContext {
  step: number;
  cycle: number;
  nodes: string[];
  started: number;
  finished: number | null;
  before: Stored;
  /** Absent until the step has ended well. */
  after?: Stored | undefined;
  /** A resume has gone back to this step or an earlier one of its cycle, and has run those under new numbers. */
  discarded?: true | undefined;
}

/** One run of one node. */
export interface NodeRow {
  cycle: number;
  step: number;
  node: string;
  path: string;
  graph: string;
  state: NodeState;
  started: number;
  finished: number | null;
  error: ErrorSummary | null;
}

export type StoreWriteRow = Omit<StoreRecord, "t"> & { undone?: true };

export interface EdgeRow {
  graph: string;
  source: string;
  target: string;
  count: number;
  /** The cycle in which it was last taken. */
  cycle: number;
}

export interface MetricRow {
  name: string;
  step: number;
  /** NaN and the infinities, which JSON lacks, are text. `Number(value)` reads both. */
  value: number | string;
  at: number;
  cycle: number | null;
  /** The uid of the work whose code made it. */
  owner?: string | undefined;
  /** As that work is. */
  superseded?: boolean | undefined;
}

export interface ProposalRow {
  attempt: number;
  span: string;
  /** Absent until it is made, and when making it was itself rejected. */
  value?: Stored | undefined;
  checks: { name: string; passed: boolean; reason: string | null }[];
}

/** One call of `accept`, under the id of its span. */
export interface DecisionRow extends Placed {
  id: string;
  name: string;
  owner: string | null;
  maxAttempts: number;
  /** Null while it goes on, and when it failed or was cut short. */
  disposition: "accepted" | "fallback" | "not_accepted" | null;
  /** The message of the error that ended it. */
  failure: string | null;
  started: number;
  finished: number | null;
  attempts: ProposalRow[];
  fallback?: Stored | undefined;
}

/** A long prompt is in `value`, and `withPrompt` makes it an attribute again. */
export type SpanRow = Omit<SpanRecord, "t"> & { value?: Stored };

export interface LogRow {
  at: number;
  span: string | null;
  name: string | null;
  scope: string;
  severity?: number | undefined;
  attributes: Attributes;
  body?: Stored | undefined;
}

export function isLive(status: RunStatus): boolean {
  return status === "running" || status === "paused";
}

/** As far as its journal says, a process is running it. */
export function isUnderWay({ status, finished }: RunRow): boolean {
  return isLive(status) && finished === null;
}

/** Leaves out the points of work that the latest resume did not ask for. */
export function currentMetrics(tables: Pick<Tables, "all">): MetricRow[] {
  return tables.all("metrics").filter(({ superseded }) => !superseded);
}

export function isComponent(row: { kind: WorkKind }): boolean {
  return row.kind === "task" || row.kind === "block" || row.kind === "service";
}
