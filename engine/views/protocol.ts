// The questions that a window can ask, of a host or of an exported page. All of it travels as JSON.
import type { OutputStream } from "../flow/output-files.ts";
import type { DecisionFilter } from "../store/index/queries.ts";
import type { Page } from "../store/index/pages.ts";
import type { Changes } from "../store/index/store.ts";
import type { ValueTable } from "./panes/value-table.ts";
import type { ValuePage } from "../values/inspect.ts";
import type { Comparison } from "./compare/comparison.ts";
import type { Tolerance } from "./compare/tolerance.ts";
import type { Cell } from "./csv/csv-text.ts";
import type {
  ActionEntry,
  AgentEntry,
  DecisionEntry,
  GraphView,
  MetricSeries,
  OutputTail,
  RunEntry,
  RunOverview,
  ValueRef,
  WorkDetail,
} from "./panes/answers.ts";
import type { ConversationQueries } from "./conversation/protocol.ts";
import type { FileQueries } from "./files/protocol.ts";
import type { DecisionRates } from "./panes/decisions.ts";
import type { Lineage } from "./panes/lineage.ts";
import type { Dependencies } from "./panes/dependencies.ts";
import type { Excerpt, Failure } from "./panes/failure.ts";
import type { RunTableQueries } from "./run-table/protocol.ts";
import type { TaskQueries } from "./tasks/protocol.ts";
import type { StoreView } from "./panes/graph-store.ts";
import type { StateField, StateView } from "./panes/state.ts";
import type { UsageGrouping, UsagePage } from "./spans/model-calls.ts";
import type { SpanDetail } from "./spans/span-detail.ts";
import type { SpanEntry, SpanQuestion } from "./spans/span-tree.ts";
import type { PathSummary } from "./timeline/path-summary.ts";
import type { TimelinePicture, TimelineQuestion, TimelineSelection } from "./timeline/timeline.ts";
import type { Why } from "./why/why.ts";

type Points = MetricSeries["points"];

/**
 * Questions, which change nothing. The window asks again when it hears that their runs have changed.
 * A run is named by its id, or by `ID/MOMENT` for the run as it was before a step's number or a uid.
 */
export interface RunQueries extends ConversationQueries, FileQueries, TaskQueries, RunTableQueries {
  workspace(): WorkspaceInfo;
  /** Newest first. */
  runs(): RunEntry[];
  /** Those of these ids that the workspace has. */
  presentRuns(...ids: string[]): string[];
  overview(run: string): RunOverview;
  /** With a null id, the graph of the latest cycle. Null when the run has invoked none. */
  graph(run: string, id: string | null): GraphView | null;
  /** More work than `maxSingle` is gathered by name. */
  dependencies(run: string, maxSingle: number): Dependencies;
  metrics(run: string): MetricSeries[];
  workDetail(run: string, uid: string): WorkDetail | null;
  /** Null unless the work is a task. */
  why(run: string, uid: string): Why | null;
  lineage(run: string, uid: string): Lineage;
  /** Null unless the run has failed. */
  failure(run: string): Failure | null;
  /** From the copy that the run keeps, so a later edit does not move the line. */
  excerpt(run: string, file: string, line: number): Excerpt | null;
  /** Null before the first step. */
  state(run: string): StateView | null;
  /** The first items of the graphs' store whose `namespace/key` has `filter` in it. */
  store(run: string, filter: string, limit: number): StoreView | null;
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
  /** Null unless the value is a DataFrame or an array with two axes. */
  valueTable(run: string, ref: ValueRef, path: number[], offset: number, limit: number): ValueTable | null;
  /** Null unless the value is a list of numbers. */
  valueCurve(run: string, ref: ValueRef, path: number[]): MetricSeries["points"] | null;
  /** A null uid is the campaign's own code. Output makes no change notice, so it is polled. */
  output(run: string, uid: string | null, execution: number): Record<OutputStream, OutputTail>;
  timeline(run: string, question: TimelineQuestion): TimelinePicture;
  timelineSelection(run: string, id: string): TimelineSelection | null;
  /** Null while the journal is being read. A live run's ends at the present. */
  criticalPath(run: string, live: boolean): PathSummary | null;
  spans(run: string, question: SpanQuestion, offset: number, limit: number): Page<SpanEntry>;
  spanPosition(run: string, question: SpanQuestion, id: string): number | null;
  /** `id` is a uid or a span's id. */
  spanDetail(run: string, id: string): SpanDetail | null;
  usage(
    run: string,
    question: { by: UsageGrouping; range: [number, number] | null },
    offset: number,
    limit: number,
  ): UsagePage;
  compare(left: string, right: string, tolerance: Tolerance): Promise<Comparison>;
  /** Every point, for saving. */
  metricPoints(run: string, metric: string): Points;
  /** A table that the window has made, as a file that is safe to open in a spreadsheet. */
  csv(rows: Cell[][]): string;
}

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
