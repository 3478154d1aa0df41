import path from "node:path";
import { workCsv } from "./csv/work-csv.ts";
import { counterpart, decisionPage, workPage } from "../store/index/queries.ts";
import { searchTasks } from "../store/index/task-search.ts";
import type { WorkspaceIndex } from "../store/index/workspace-index.ts";
import { packageRoot } from "../system/installation.ts";
import { inspect } from "../values/inspect.ts";
import { analysisQueries } from "./analysis-queries.ts";
import { isInside } from "../system/confine.ts";
import type { RunQueries } from "./protocol.ts";
import { csvText } from "./csv/csv-text.ts";
import { actionPage, agentsOf } from "./panes/agents.ts";
import { decisionEntry, decisionRates, lineageOf } from "./panes/decisions.ts";
import { dependenciesOf } from "./panes/dependencies.ts";
import { excerptOf, failureOf } from "./panes/failure.ts";
import { graphView } from "./panes/graph.ts";
import { metricsOf } from "./panes/metrics.ts";
import { outputTail } from "./panes/output.ts";
import { overview } from "./panes/overview.ts";
import { runList } from "./panes/run-list.ts";
import { stateFields, stateView, type StateSource } from "./panes/state.ts";
import { partAt, valueAt, valueCurve, valueText } from "./panes/values.ts";
import { taskEntry, workDetail, workEntry } from "./panes/work.ts";

const MAX_ROWS = 500;
/** A value's children, or a string's characters. */
const MAX_PARTS = 20_000;

/** Answers the window's questions. Nothing that this imports starts a thread or a process. */
export function hostQueries(
  workspace: string,
  index: WorkspaceIndex,
  preferences: Record<string, string> = {},
): RunQueries {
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
    csv: csvText,
    runs: () => runList(index),
    presentRuns: (...ids) => ids.filter((id) => index.list().has(id)),
    overview: (run) => overview(run, index.open(run)),
    graph: (run, id) => graphView(index.open(run), id),
    dependencies: (run, mostSingle) => dependenciesOf(index.open(run), mostSingle),
    metrics: (run) => metricsOf(index.open(run)),
    work(run, lane, filter, offset, limit) {
      const page = workPage(index.open(run).tables, lane, filter, offset, Math.min(limit, MAX_ROWS));
      return { ...page, rows: page.rows.map(workEntry) };
    },
    tasks(run, search, offset, limit) {
      const page = searchTasks(index.open(run).tables, search, offset, Math.min(limit, MAX_ROWS));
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
      actionPage(index.open(run), service, offset, Math.min(limit, MAX_ROWS)),
    counterpart: (run, uid, other) => counterpart(index.open(run).tables, uid, index.open(other).tables),
    decisions(run, filter, offset, limit) {
      const data = index.open(run);
      const page = decisionPage(data.tables, filter, offset, Math.min(limit, MAX_ROWS));
      return { ...page, rows: page.rows.map((row) => decisionEntry(data, row)) };
    },
    decisionRates: (run, filter) => decisionRates(index.open(run), filter),
    value: (run, ref, at, offset, limit) =>
      inspect(valueAt(index.open(run), ref), at, offset, Math.min(limit, MAX_PARTS)),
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
