import path from "node:path";
import { counterpart, decisionPage, workPage } from "../index/queries.ts";
import type { WorkspaceIndex } from "../index/workspace-index.ts";
import { packageRoot } from "../installation.ts";
import { inspect } from "../values/inspect.ts";
import { isInside } from "./confine.ts";
import { findCampaignFiles } from "./discovery.ts";
import type { Queries } from "./protocol.ts";
import { decisionEntry } from "./views/decisions.ts";
import { graphView } from "./views/graph.ts";
import { metricsOf } from "./views/metrics.ts";
import { outputTail } from "./views/output.ts";
import { overview } from "./views/overview.ts";
import { pacedComparison } from "./views/paced-comparison.ts";
import { runList } from "./views/run-list.ts";
import { valueAt } from "./views/values.ts";
import { workDetail, workEntry } from "./views/work.ts";

const MOST_ROWS = 500;
/** A value's children, or a string's characters. */
const MOST_PARTS = 20_000;

/** Answers the window's questions. Nothing that this imports starts a thread or a process. */
export function hostQueries(
  workspace: string,
  index: WorkspaceIndex,
  preferences: Record<string, string> = {},
): Queries {
  return {
    workspace: () => ({
      path: workspace,
      name: path.basename(workspace),
      trusted: isInside(path.join(packageRoot, "examples"), workspace),
      preferences,
    }),
    campaignFiles: () => findCampaignFiles(workspace),
    runs: () => runList(index),
    overview: (run) => overview(run, index.open(run)),
    graph: (run, id) => graphView(index.open(run), id),
    metrics: (run) => metricsOf(index.open(run)),
    work(run, lane, filter, offset, limit) {
      const page = workPage(index.open(run).tables, lane, filter, offset, Math.min(limit, MOST_ROWS));
      return { ...page, rows: page.rows.map(workEntry) };
    },
    workDetail(run, uid) {
      const row = index.open(run).tables.get("work", uid);
      return row ? workDetail(row) : null;
    },
    counterpart: (run, uid, other) => counterpart(index.open(run).tables, uid, index.open(other).tables),
    decisions(run, node, offset, limit) {
      const data = index.open(run);
      const page = decisionPage(data.tables, node, offset, Math.min(limit, MOST_ROWS));
      return { ...page, rows: page.rows.map((row) => decisionEntry(data, row)) };
    },
    value: (run, ref, at, offset, limit) =>
      inspect(valueAt(index.open(run), ref), at, offset, Math.min(limit, MOST_PARTS)),
    output(run, uid, execution) {
      const { dir } = index.open(run);
      return {
        stdout: outputTail(dir, uid, execution, "stdout"),
        stderr: outputTail(dir, uid, execution, "stderr"),
      };
    },
    compare: pacedComparison(index),
  };
}
