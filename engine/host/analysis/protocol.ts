// The part of the protocol that looks at whole runs, and across runs.
import type { Comparison } from "../../compare/comparison.ts";
import type { Tolerance } from "../../compare/tolerance.ts";
import type { Page } from "../../index/queries.ts";
import type { MetricSeries } from "../protocol.ts";
import type { Labels } from "./labels.ts";
import type { UsageGrouping, UsagePage } from "./model-calls.ts";
import type { PathSummary } from "./path-summary.ts";
import type { RunTableRow } from "./run-table.ts";
import type { SpanDetail } from "./span-detail.ts";
import type { SpanEntry, SpanQuestion } from "./span-tree.ts";
import type { SweepRequest, SweepState } from "./sweeps.ts";
import type { TimelinePicture, TimelineQuestion, TimelineSelection } from "./timeline.ts";

export type { ArchiveHeader } from "../../export/archive.ts";
export type { Usage } from "../../telemetry/usage.ts";
export type { TimelineBar } from "../../trace/picture.ts";
export type { Cause, Look } from "../../trace/track.ts";
export type { Utterance } from "./conversation.ts";
export type { UsageEntry } from "./model-calls.ts";
export type { Facts } from "./span-detail.ts";
export type { TimelineSection, TimelineTrack } from "./timeline.ts";
export type { Labels, PathSummary, RunTableRow, SpanDetail, SpanEntry, SpanQuestion, SweepState };
export type { TimelinePicture, TimelineQuestion, TimelineSelection, Tolerance, UsageGrouping };

type Points = MetricSeries["points"];

export interface AnalysisQueries {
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
  /** Metrics and labels make no change notice, so this and `curves` are polled. */
  runTable(): Promise<RunTableRow[]>;
  curves(runs: string[], metric: string, whole: boolean): Promise<Record<string, Points>>;
  /** Those that this host has started. */
  sweeps(): SweepState[];
}

export interface AnalysisCommands {
  label(run: string, change: Partial<Labels>): void;
  /** Gives the tag of its runs. */
  startSweep(request: SweepRequest): Promise<string>;
  stopSweep(tag: string): void;
  /** The text of the file, for one run or for the comparison of two. */
  exportRuns(runs: string[], format: "html" | "csv", tolerance: Tolerance): Promise<string>;
}
