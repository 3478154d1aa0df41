// All that the window knows of the engine. Everything here travels as JSON.
import type { ImportCommands } from "../exchange/imports/uploads.ts";
import type { ReplayOptions } from "../identity/replay.ts";
import type { TypedLimits } from "../loading/limits.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import type { NotebookFunctions } from "../notebook/protocol.ts";
import type { RunSettings } from "../running/describe.ts";
import type { Labels } from "../store/projection/labels.ts";
import type { RunCommand } from "../store/runs/mailbox.ts";
import type { Json } from "../values/inspect.ts";
import type { Tolerance } from "../views/compare/tolerance.ts";
import type { RunQueries } from "../views/protocol.ts";
import type { ExportFormat } from "../views/tasks/protocol.ts";
import type { SweepRequest, SweepState } from "./sweeps.ts";

export type { CampaignInfo, Json, Labels, RunCommand, SweepState, Tolerance };
export type { LinkState } from "./link-state.ts";
export type { ArchiveHeader } from "../exchange/export/archive.ts";
export type { WorkKind, WorkState } from "../flow/events.ts";
export type { OutputStream } from "../flow/output-files.ts";
export type { SettingField } from "../loading/setting-fields.ts";
export type * from "../notebook/protocol.ts";
export type { Lane } from "../store/index/tallies.ts";
export type { DecisionFilter, NodeTally, WorkFilter } from "../store/index/queries.ts";
export type { Page } from "../store/index/pages.ts";
export type { TaskColumn, TaskSearch } from "../store/index/task-search.ts";
export type { Changes } from "../store/index/store.ts";
export type { LimitName, Limits, Meters } from "../store/journal/budget-records.ts";
export type { Breakpoint, Controls, ForkOrigin } from "../store/journal/control-records.ts";
export type { GraphDrawing, NodeState, RunStatus } from "../store/journal/records.ts";
export type { AttemptRow, JobRow } from "../store/projection/rows.ts";
export type { ErrorSummary } from "../values/error-summary.ts";
export type { ValueNode, ValuePage } from "../values/inspect.ts";
export type { Comparison, Difference } from "../views/compare/comparison.ts";
export type { Cell } from "../views/csv/csv-text.ts";
export type * from "../views/conversation/protocol.ts";
export type * from "../views/files/protocol.ts";
export type * from "../views/panes/answers.ts";
export type { DecisionRates } from "../views/panes/decisions.ts";
export type { Lineage } from "../views/panes/lineage.ts";
export type { Dependencies } from "../views/panes/dependencies.ts";
export type { Excerpt, Failure } from "../views/panes/failure.ts";
export type * from "../views/run-table/protocol.ts";
export type * from "../views/tasks/protocol.ts";
export type { Change, StateField, StateView } from "../views/panes/state.ts";
export type { ValueTable } from "../views/panes/value-table.ts";
export type { WindowFunctions, WorkspaceInfo } from "../views/protocol.ts";
export type { Utterance } from "../views/spans/conversation.ts";
export type { UsageEntry, UsageGrouping } from "../views/spans/model-calls.ts";
export type { Facts, SpanDetail } from "../views/spans/span-detail.ts";
export type { SpanEntry, SpanQuestion } from "../views/spans/span-tree.ts";
export type { Usage } from "../store/usage/usage.ts";
export type { PathSummary } from "../views/timeline/path-summary.ts";
export type { TimelineBar } from "../views/timeline/picture.ts";
export type {
  TimelinePicture,
  TimelineQuestion,
  TimelineSection,
  TimelineSelection,
  TimelineTrack,
} from "../views/timeline/timeline.ts";
export type { Reason } from "../views/why/why.ts";
export type { TaskOrigin } from "../store/journal/cache-records.ts";
export type { Cause, Look } from "../views/timeline/track.ts";

export interface Queries extends RunQueries {
  /** Found by reading, so none of them has been run. */
  campaignFiles(): Promise<string[]>;
  /** The file that one of them is written in, which for a project's graph is another. */
  campaignSource(listed: string): string;
  /** Grows when a file changes from which this campaign was loaded. */
  campaignVersion(file: string): Promise<number>;
  /** For a fork at `at`, or with null for a resume. It runs the file's top level, so it waits for the user's word. */
  settingsOfRun(run: string, at: string | null): Promise<RunSettings & { at: string | null }>;
  /** Those that this host has started. */
  sweeps(): SweepState[];
}

export interface Commands extends ImportCommands {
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
  /** Resolves once the next turn of a graph's conversation has begun. */
  send(run: string, request: SendRequest): Promise<void>;
  /** Gives the fork's id. */
  fork(run: string, request: ForkRequest): Promise<string>;
  cancelLeftJobs(run: string): Promise<void>;
  /** None is deleted if one is running. Gives a sentence for each scratch folder that stays. */
  delete(...runs: string[]): Promise<string[]>;
  remember(key: string, value: string): void;
  /** `seen` are the labels that were edited. What others have changed since is kept. */
  label(run: string, change: Partial<Labels>, seen?: Labels): void;
  /** An address on the host that gives the file once, as a download. */
  downloadAddress(run: string, path: string): Promise<string>;
  /** Gives the tag of its runs. */
  startSweep(request: SweepRequest): Promise<string>;
  stopSweep(tag: string): void;
  /** The text of the file, for one run or for the comparison of two. */
  exportRuns(runs: string[], format: ExportFormat, tolerance: Tolerance): Promise<string>;
}

export type HostFunctions = Queries & Commands & NotebookFunctions;

/** The size of the largest request. A type, since the window imports no code from here, and must know it before it asks. */
export type MaxRequestMib = 4;

/** As the user typed them. */
export type TypedSettings = Record<string, string>;

export interface Launching {
  detach: boolean;
  paused?: boolean;
  /** In place of the campaign's, and of those that the run had. */
  limits?: TypedLimits | undefined;
}

export interface StartRequest extends Launching {
  file: string;
  /** One entry for each run. */
  runs: TypedSettings[];
  /** The default that each field of the form showed. The runs get it, whatever the file says by then. */
  shown?: TypedSettings;
}

export interface ResumeRequest extends Launching, ReplayOptions {
  /** Changes to those that the run had. */
  settings: TypedSettings;
}

export interface SendRequest extends Pick<Launching, "detach"> {
  input: TypedSettings;
}

export interface ForkRequest extends Launching {
  /** A step's number or a component's uid. */
  at: string;
  state: Record<string, Json>;
  settings: TypedSettings;
}
