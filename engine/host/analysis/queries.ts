import type { WorkspaceIndex } from "../../index/workspace-index.ts";
import { currentMetrics } from "../../journal/rows.ts";
import { usagePage } from "./model-calls.ts";
import { pacedComparison } from "./paced-comparison.ts";
import { criticalPathOf } from "./path-cache.ts";
import { pathSummary } from "./path-summary.ts";
import type { AnalysisQueries } from "./protocol.ts";
import { allPoints, RunTable } from "./run-table.ts";
import { spanDetail } from "./span-detail.ts";
import { spanPage, spanPosition } from "./span-tree.ts";
import { timelinePicture, timelineSelection } from "./timeline.ts";

export function analysisQueries(workspace: string, index: WorkspaceIndex): AnalysisQueries {
  const table = new RunTable(workspace, index);
  return {
    timeline: (run, question) => timelinePicture(index.open(run), question),
    timelineSelection: (run, id) => timelineSelection(index.open(run), id),
    criticalPath(run, live) {
      const path = criticalPathOf(index.open(run), live);
      return path && pathSummary(path);
    },
    spans: (run, question, offset, limit) => spanPage(index.open(run), question, offset, limit),
    spanPosition: (run, question, id) => spanPosition(index.open(run), question, id),
    spanDetail: (run, id) => spanDetail(workspace, index.open(run), id),
    usage: (run, question, offset, limit) => usagePage(workspace, index.open(run), question, offset, limit),
    compare: pacedComparison(index),
    metricPoints(run, metric) {
      const rows = currentMetrics(index.open(run).tables);
      return allPoints(rows.filter(({ name }) => name === metric));
    },
    runTable: () => table.rows(),
    curves: (runs, metric, whole) => table.curves(runs, metric, whole),
    // A host that takes commands answers this itself.
    sweeps: () => [],
  };
}
