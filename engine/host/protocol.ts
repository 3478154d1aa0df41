// All that the window knows of the engine. Everything here travels as JSON.
import type { CampaignInfo, SettingField } from "../campaign/setting-fields.ts";
import type { Comparison, Difference } from "../compare/comparison.ts";
import type { WorkKind, WorkState } from "../flow/events.ts";
import type { OutputStream } from "../flow/output-files.ts";
import type { Lane } from "../index/indexed-tables.ts";
import type { NodeTally, Page, WorkFilter } from "../index/queries.ts";
import type { Changes } from "../index/workspace-index.ts";
import type { BackendInfo, GraphDrawing, NodeState, RunStatus } from "../journal/records.ts";
import type { AttemptRow, DecisionRow, ProposalRow, RunRow, WorkRow } from "../journal/rows.ts";
import type { ErrorSummary } from "../values/error-summary.ts";
import type { Json, ValueNode, ValuePage } from "../values/inspect.ts";

export type { AttemptRow, CampaignInfo, Changes, Comparison, Difference, ErrorSummary, GraphDrawing, Lane };
export type { NodeState, NodeTally, OutputStream, Page, RunStatus, SettingField, ValueNode, ValuePage };
export type { Json, WorkFilter, WorkKind, WorkState };

/** Questions, which change nothing. The window asks again when it hears that their runs have changed. */
export interface Queries {
  workspace(): WorkspaceInfo;
  /** Found by reading, so none of them has been run. */
  campaignFiles(): Promise<string[]>;
  /** Newest first. */
  runs(): RunEntry[];
  overview(run: string): RunOverview;
  /** With a null id, the graph of the latest cycle. Null when the run has invoked none. */
  graph(run: string, id: string | null): GraphView | null;
  metrics(run: string): MetricSeries[];
  work(run: string, lane: Lane, filter: WorkFilter, offset: number, limit: number): Page<WorkEntry>;
  workDetail(run: string, uid: string): WorkDetail | null;
  counterpart(run: string, uid: string, other: string): string | null;
  decisions(run: string, node: string | null, offset: number, limit: number): Page<DecisionEntry>;
  /** `path` is made of positions, not keys. */
  value(run: string, ref: ValueRef, path: number[], offset: number, limit: number): ValuePage;
  /** A null uid is the campaign's own code. Output makes no change notice, so it is polled. */
  output(run: string, uid: string | null, execution: number): Record<OutputStream, OutputTail>;
  compare(left: string, right: string): Promise<Comparison>;
}

export interface Commands {
  /** Runs the file's top level, so it waits for the user's word. */
  loadCampaign(file: string): Promise<CampaignInfo>;
  /** Gives the ids of the new runs. */
  start(request: StartRequest): Promise<string[]>;
  cancel(run: string): Promise<void>;
  delete(run: string): void;
  remember(key: string, value: string): void;
}

export type HostFunctions = Queries & Commands;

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

export interface StartRequest {
  file: string;
  /** One entry for each run: its settings as the user typed them. */
  runs: Record<string, string>[];
  detach: boolean;
}

export interface RunEntry {
  id: string;
  campaign: string | null;
  status: RunStatus | "reading" | "unreadable";
  started: number | null;
  finished: number | null;
  /** One line for each. */
  settings: Record<string, string>;
}

export interface RunOverview extends Pick<
  RunRow,
  "id" | "campaign" | "file" | "status" | "started" | "finished" | "error" | "tasks" | "cycle" | "provenance"
> {
  settings: Record<string, string>;
  backends: BackendLoad[];
  /** The work whose failure ended the run. */
  causes: WorkEntry[];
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
  "uid" | "kind" | "name" | "state" | "node" | "reused" | "submitted" | "finished" | "history"
>;

export type WorkDetail = WorkEntry &
  Pick<WorkRow, "backend" | "cycle" | "owner" | "service" | "dependencies" | "causes" | "error"> & {
    /** Changes whenever the agent's state does; null when there is none. */
    stateVersion: string | null;
  };

export interface DecisionEntry extends Omit<DecisionRow, "attempts" | "fallback"> {
  /** Values are previews; null where there is none. */
  attempts: (Omit<ProposalRow, "value"> & { value: string | null })[];
  fallback: string | null;
}

export type ValueRef =
  | { of: "run"; part: "settings" | "result" }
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
