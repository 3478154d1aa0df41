// What the panes' queries give. All of it travels as JSON.
import type { ForkOrigin, PausePoint } from "../../store/journal/control-records.ts";
import type { BackendInfo, GraphDrawing, RunStatus } from "../../store/journal/records.ts";
import type { NodeTally } from "../../store/index/queries.ts";
import type { DecisionRow, ProposalRow, RunRow, WorkRow } from "../../store/projection/rows.ts";
import type { ErrorSummary } from "../../values/error-summary.ts";
import type { Change } from "./state.ts";
import type { WaitingFor } from "../../store/projection/waiting.ts";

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
  waitingFor: WaitingFor | null;
  /** Why it is paused, and since when. */
  pause: (Pick<PausePoint, "reason" | "detail"> & { since: number }) | null;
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
  | "limits"
  | "meters"
  | "fork"
  | "changedSources"
  | "changes"
  | "changeCount"
  | "shortened"
  | "cache"
  | "otherRuntimes"
  | "isGraph"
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
  /** One of them has `messages` in its state. */
  hasMessages: boolean;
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
  | "uid"
  | "kind"
  | "name"
  | "state"
  | "node"
  | "reused"
  | "submitted"
  | "finished"
  | "history"
  | "jobs"
  | "cache"
>;

export type TaskEntry = WorkEntry &
  Pick<WorkRow, "backend" | "cycle" | "superseded"> & { error: string | null };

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
  /** The id of a write to a graph's store. */
  | { of: "store"; id: string }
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

/** One row of a report that compares versions of a campaign. */
export interface Criterion {
  number: number;
  name: string;
  /** One for each version, under the name that the report gives it. */
  cells: { version: string; holds: boolean; measured: string }[];
  verdict: string;
  runs: string[];
}
