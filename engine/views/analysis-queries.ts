import type { WorkspaceIndex } from "../store/index/workspace-index.ts";
import { currentMetrics } from "../store/projection/rows.ts";
import { usagePage } from "./spans/model-calls.ts";
import { pacedComparison } from "./compare/paced-comparison.ts";
import { criticalPathOf } from "./timeline/path-cache.ts";
import { pathSummary } from "./timeline/path-summary.ts";
import type { RunQueries } from "./protocol.ts";
import { allPoints, RunTable } from "./panes/run-table.ts";
import { spanDetail } from "./spans/span-detail.ts";
import { spanPage, spanPosition } from "./spans/span-tree.ts";
import { timelinePicture, timelineSelection } from "./timeline/timeline.ts";

export function analysisQueries(
  workspace: string,
  index: WorkspaceIndex,
): Pick<
  RunQueries,
  | "timeline"
  | "timelineSelection"
  | "criticalPath"
  | "spans"
  | "spanPosition"
  | "spanDetail"
  | "usage"
  | "compare"
  | "metricPoints"
  | "runTable"
  | "curves"
> {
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
  };
}
