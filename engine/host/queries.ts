import path from "node:path";
import { workCsv } from "../export/work-csv.ts";
import { counterpart, decisionPage, workPage } from "../index/queries.ts";
import { searchTasks } from "../index/task-search.ts";
import type { WorkspaceIndex } from "../index/workspace-index.ts";
import { packageRoot } from "../installation.ts";
import { inspect } from "../values/inspect.ts";
import { analysisQueries } from "./analysis/queries.ts";
import { isInside } from "./confine.ts";
import { findCampaignFiles } from "./discovery.ts";
import type { Queries } from "./protocol.ts";
import { actionPage, agentsOf } from "./views/agents.ts";
import { decisionEntry, decisionRates, lineageOf } from "./views/decisions.ts";
import { dependenciesOf } from "./views/dependencies.ts";
import { excerptOf, failureOf } from "./views/failure.ts";
import { graphView } from "./views/graph.ts";
import { metricsOf } from "./views/metrics.ts";
import { outputTail } from "./views/output.ts";
import { overview } from "./views/overview.ts";
import { runList } from "./views/run-list.ts";
import { stateFields, stateView, type StateSource } from "./views/state.ts";
import { partAt, valueAt, valueCurve, valueText } from "./views/values.ts";
import { taskEntry, workDetail, workEntry } from "./views/work.ts";

const MOST_ROWS = 500;
/** A value's children, or a string's characters. */
const MOST_PARTS = 20_000;

/** Answers the window's questions. Nothing that this imports starts a thread or a process. */
export function hostQueries(
  workspace: string,
  index: WorkspaceIndex,
  preferences: Record<string, string> = {},
): Queries {
  function stateSource(name: string): StateSource {
    const [, id, step] = /^(.+)\/(\d+)$/.exec(name) ?? [];
    const whole = id === undefined ? undefined : { name: id, data: index.open(id), step: Number(step) };
    return { name, data: index.open(name), whole };
  }

  return {
    workspace: () => ({
      path: workspace,
      name: path.basename(workspace),
      trusted: isInside(path.join(packageRoot, "examples"), workspace),
      preferences,
    }),
    campaignFiles: () => findCampaignFiles(workspace),
    runs: () => runList(index),
    presentRuns: (...ids) => ids.filter((id) => index.list().has(id)),
    overview: (run) => overview(run, index.open(run)),
    graph: (run, id) => graphView(index.open(run), id),
    dependencies: (run, mostSingle) => dependenciesOf(index.open(run), mostSingle),
    metrics: (run) => metricsOf(index.open(run)),
    work(run, lane, filter, offset, limit) {
      const page = workPage(index.open(run).tables, lane, filter, offset, Math.min(limit, MOST_ROWS));
      return { ...page, rows: page.rows.map(workEntry) };
    },
    tasks(run, search, offset, limit) {
      const page = searchTasks(index.open(run).tables, search, offset, Math.min(limit, MOST_ROWS));
      return { ...page, rows: page.rows.map(taskEntry) };
    },
    tasksCsv(run, search) {
      const data = index.open(run);
      return workCsv(data.run, searchTasks(data.tables, search, 0, Number.MAX_SAFE_INTEGER).rows);
    },
    workDetail(run, uid) {
      const row = index.open(run).tables.get("work", uid);
      return row ? workDetail(row) : null;
    },
    lineage: (run, uid) => lineageOf(index.open(run), uid),
    failure: (run) => failureOf(index.open(run)),
    excerpt: (run, file, line) => excerptOf(index.open(run), file, line),
    state: (run) => stateView(stateSource(run)),
    stateFields: (run) => stateFields(stateSource(run)),
    agents: (run) => agentsOf(index.open(run)),
    actions: (run, service, offset, limit) =>
      actionPage(index.open(run), service, offset, Math.min(limit, MOST_ROWS)),
    counterpart: (run, uid, other) => counterpart(index.open(run).tables, uid, index.open(other).tables),
    decisions(run, filter, offset, limit) {
      const data = index.open(run);
      const page = decisionPage(data.tables, filter, offset, Math.min(limit, MOST_ROWS));
      return { ...page, rows: page.rows.map((row) => decisionEntry(data, row)) };
    },
    decisionRates: (run, filter) => decisionRates(index.open(run), filter),
    value: (run, ref, at, offset, limit) =>
      inspect(valueAt(index.open(run), ref), at, offset, Math.min(limit, MOST_PARTS)),
    valueText: (run, ref, at) => valueText(partAt(index.open(run), ref, at)),
    valueCurve: (run, ref, at) => valueCurve(partAt(index.open(run), ref, at)),
    output(run, uid, execution) {
      const { dir } = index.open(run);
      return {
        stdout: outputTail(dir, uid, execution, "stdout"),
        stderr: outputTail(dir, uid, execution, "stderr"),
      };
    },
    ...analysisQueries(workspace, index),
  };
}
