// All that the window knows of the engine. Everything here travels as JSON.
import type { ReplayOptions } from "../identity/replay.ts";
import type { CampaignInfo, SettingField } from "../campaign/setting-fields.ts";
import type { Comparison, Difference } from "../compare/comparison.ts";
import type { WorkKind, WorkState } from "../flow/events.ts";
import type { OutputStream } from "../flow/output-files.ts";
import type { ImportCommands } from "../imports/uploads.ts";
import type { Lane } from "../index/indexed-tables.ts";
import type { DecisionFilter, NodeTally, Page, WorkFilter } from "../index/queries.ts";
import type { TaskColumn, TaskSearch } from "../index/task-search.ts";
import type { Changes } from "../index/workspace-index.ts";
import type { Breakpoint, Controls, ForkOrigin, PausePoint } from "../journal/control-records.ts";
import type { BackendInfo, GraphDrawing, NodeState, RunStatus } from "../journal/records.ts";
import type { AttemptRow, DecisionRow, JobRow, ProposalRow, RunRow, WorkRow } from "../journal/rows.ts";
import type { RunCommand } from "../runs/mailbox.ts";
import type { NotebookFunctions } from "../notebook/protocol.ts";
import type { ErrorSummary } from "../values/error-summary.ts";
import type { Json, ValueNode, ValuePage } from "../values/inspect.ts";
import type { Dependencies } from "./views/dependencies.ts";
import type { DecisionRates, Lineage } from "./views/decisions.ts";
import type { Excerpt, Failure } from "./views/failure.ts";
import type { Change, StateField, StateView } from "./views/state.ts";
import type { AnalysisCommands, AnalysisQueries } from "./analysis/protocol.ts";

export type * from "./analysis/protocol.ts";
export type * from "../notebook/protocol.ts";
export type { AttemptRow, CampaignInfo, Changes, Comparison, Difference, ErrorSummary, GraphDrawing, Lane };
export type { NodeState, NodeTally, OutputStream, Page, RunStatus, SettingField, ValueNode, ValuePage };
export type {
  Breakpoint,
  Controls,
  ForkOrigin,
  JobRow,
  Json,
  RunCommand,
  TaskColumn,
  TaskSearch,
  WorkFilter,
  WorkKind,
  WorkState,
};
export type {
  Change,
  DecisionFilter,
  DecisionRates,
  Dependencies,
  Excerpt,
  Failure,
  Lineage,
  StateField,
  StateView,
};

/**
 * Questions, which change nothing. The window asks again when it hears that their runs have changed.
 * A run is named by its id, or by `ID/MOMENT` for the run as it was before a step's number or a uid.
 */
export interface Queries extends AnalysisQueries {
  workspace(): WorkspaceInfo;
  /** Found by reading, so none of them has been run. */
  campaignFiles(): Promise<string[]>;
  /** Newest first. */
  runs(): RunEntry[];
  /** Those of these ids that the workspace has. */
  presentRuns(...ids: string[]): string[];
  overview(run: string): RunOverview;
  /** With a null id, the graph of the latest cycle. Null when the run has invoked none. */
  graph(run: string, id: string | null): GraphView | null;
  /** More work than `mostSingle` is gathered by name. */
  dependencies(run: string, mostSingle: number): Dependencies;
  metrics(run: string): MetricSeries[];
  work(run: string, lane: Lane, filter: WorkFilter, offset: number, limit: number): Page<WorkEntry>;
  tasks(run: string, search: TaskSearch, offset: number, limit: number): Page<TaskEntry>;
  tasksCsv(run: string, search: TaskSearch): string;
  workDetail(run: string, uid: string): WorkDetail | null;
  lineage(run: string, uid: string): Lineage;
  /** Null unless the run has failed. */
  failure(run: string): Failure | null;
  /** From the copy that the run keeps, so a later edit does not move the line. */
  excerpt(run: string, file: string, line: number): Excerpt | null;
  /** Null before the first step. */
  state(run: string): StateView | null;
  stateFields(run: string): StateField[];
  agents(run: string): AgentEntry[];
  actions(run: string, service: string, offset: number, limit: number): Page<ActionEntry>;
  counterpart(run: string, uid: string, other: string): string | null;
  decisions(run: string, filter: DecisionFilter, offset: number, limit: number): Page<DecisionEntry>;
  decisionRates(run: string, filter: DecisionFilter): DecisionRates;
  /** `path` is made of positions, not keys. */
  value(run: string, ref: ValueRef, path: number[], offset: number, limit: number): ValuePage;
  /** A string as it is, and anything else as JSON. */
  valueText(run: string, ref: ValueRef, path: number[]): string;
  /** Null unless the value is a list of numbers. */
  valueCurve(run: string, ref: ValueRef, path: number[]): MetricSeries["points"] | null;
  /** A null uid is the campaign's own code. Output makes no change notice, so it is polled. */
  output(run: string, uid: string | null, execution: number): Record<OutputStream, OutputTail>;
}

export interface Commands extends AnalysisCommands, ImportCommands {
  /** Runs the file's top level, so it waits for the user's word. */
  loadCampaign(file: string): Promise<CampaignInfo>;
  /** Gives the ids of the new runs. */
  start(request: StartRequest): Promise<string[]>;
  /** Resolves once the command has been obeyed, and for a cancel once the work has stopped. */
  control(run: string, command: RunCommand): Promise<void>;
  /** Steps both runs together, up to their next difference in work or state. Gives why it ended. */
  runUntilDifferent(
    runs: [string, string],
    origins: RunCommand["origin"][],
  ): Promise<"different" | "ended" | "stopped">;
  resume(run: string, request: ResumeRequest): Promise<void>;
  /** Gives the fork's id. */
  fork(run: string, request: ForkRequest): Promise<string>;
  cancelLeftJobs(run: string): Promise<void>;
  delete(run: string): Promise<void>;
  remember(key: string, value: string): void;
}

export type HostFunctions = Queries & Commands & NotebookFunctions;

export interface WindowFunctions {
  changed(changes: Changes): void;
}

export interface WorkspaceInfo {
  path: string;
  name: string;
  /** Whether a campaign may be loaded without asking. Only Flowscope's own examples are. */
  trusted: boolean;
  /** The page is an exported file, with no host to take commands. */
  exported?: boolean;
  /** What `remember` was given. */
  preferences: Record<string, string>;
}

/** As the user typed them. */
export type TypedSettings = Record<string, string>;

export interface Launching {
  detach: boolean;
  paused?: boolean;
}

export interface StartRequest extends Launching {
  file: string;
  /** One entry for each run. */
  runs: TypedSettings[];
}

export interface ResumeRequest extends Launching, ReplayOptions {
  /** Changes to those that the run had. */
  settings: TypedSettings;
}

export interface ForkRequest extends Launching {
  /** A step's number or a component's uid. */
  at: string;
  state: Record<string, Json>;
  settings: TypedSettings;
}

export interface RunEntry {
  id: string;
  /** The user's own, or "". */
  name: string;
  campaign: string | null;
  status: RunStatus | "reading" | "unreadable";
  started: number | null;
  finished: number | null;
  /** One line for each. */
  settings: Record<string, string>;
  fork: ForkOrigin | null;
}

export interface RunOverview extends Pick<
  RunRow,
  | "id"
  | "campaign"
  | "file"
  | "status"
  | "started"
  | "finished"
  | "error"
  | "tasks"
  | "cycle"
  | "provenance"
  | "updated"
  | "step"
  | "controls"
  | "fork"
  | "changedSources"
  | "changes"
  | "changeCount"
  | "shortened"
  | "otherRuntimes"
  | "imported"
> {
  /** The user's own, or "". */
  name: string;
  /** Once its process has gone, the attempts whose Slurm jobs go on, each as `uid.execution`. */
  jobsLeft: string[];
  /** What to know before this host resumes or forks it. */
  runtimeNotice: string | null;
  /** The results that resumes have replaced, or have yet to. The oldest first. */
  earlierResults: { finished: number; settings: Record<string, string> }[];
  /** `questions` counts those that wait for an answer, and `error` is a failed step's. */
  pause: (PausePoint & { since: number; questions: number; error: ErrorSummary | null }) | null;
  /** The run's root span, and that of the work at which it stands. */
  trace: { traceId: string; root: string; current: string };
  agents: number;
  settings: Record<string, string>;
  backends: BackendLoad[];
  graphs: { id: string; name: string }[];
  decisions: number;
  /** Set when the result is a report that compares two versions. */
  criteria: Criterion[] | null;
  /** How much of the journal has been indexed, from 0 to 1. */
  progress: number;
  /** Why the rest of the journal cannot be read. */
  problem: string | null;
}

export interface BackendLoad extends BackendInfo {
  total: number;
  pending: number;
  running: number;
  retried: number;
}

export interface GraphView {
  drawing: GraphDrawing;
  nodes: NodeTally[];
  /** `current` edges were taken in the latest cycle. */
  taken: { source: string; target: string; count: number; current: boolean }[];
}

export interface MetricSeries {
  name: string;
  /** Whether each point's step is the cycle that recorded it. */
  byCycle: boolean;
  /** Thinned when there are many. NaN and the infinities are text, which `Number` reads. */
  points: [step: number, value: number | string][];
}

export type WorkEntry = Pick<
  WorkRow,
  "uid" | "kind" | "name" | "state" | "node" | "reused" | "submitted" | "finished" | "history" | "jobs"
>;

export type TaskEntry = WorkEntry & Pick<WorkRow, "backend" | "cycle"> & { error: string | null };

export type AgentEntry = Pick<WorkDetail, "uid" | "name" | "backend" | "state" | "stateVersion">;

/** `after` previews the agent's state, and `changes` are null for its first action. */
export type ActionEntry = WorkEntry & { after: string | null; changes: Change[] | null };

export type WorkDetail = WorkEntry &
  Pick<
    WorkRow,
    "backend" | "cycle" | "step" | "superseded" | "owner" | "service" | "dependencies" | "causes" | "error"
  > & {
    /** Changes whenever the agent's state does; null when there is none. */
    stateVersion: string | null;
  };

export interface DecisionEntry extends Omit<DecisionRow, "attempts" | "fallback"> {
  /** Values are previews; null where there is none. */
  attempts: (Omit<ProposalRow, "value"> & {
    value: string | null;
    /** From the proposal before. */
    changes: Change[];
    /** The tasks that made the proposal. A re-ask's feedback is among their arguments. */
    tasks: string[];
  })[];
  fallback: string | null;
}

export type ValueRef =
  | { of: "run"; part: "settings" | "result" | "pause" }
  | { of: "earlier result"; index: number }
  | { of: "step"; step: number; part: "before" | "after" }
  | { of: "work"; uid: string; part: "args" | "result" | "agentState" }
  /** A null attempt is the fallback. */
  | { of: "decision"; id: string; attempt: number | null };

export interface OutputTail {
  text: string;
  /** The bytes before `text`. */
  skipped: number;
  file: string;
}

export interface Criterion {
  number: number;
  name: string;
  flowgentic: { holds: boolean; measured: string };
  direct: { holds: boolean; measured: string };
  verdict: "both" | "flowgentic" | "direct" | "neither";
  runs: string[];
}
