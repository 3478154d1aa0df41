// Every question that a window can ask about runs, answered from the store's rows.
//
// A view gives only what fits on a screen, and changes nothing. Nothing that this imports touches a disk or starts a
// thread, so that an exported page answers with the same code as a host.
import { counterpart, decisionPage } from "../store/index/queries.ts";
import type { Store } from "../store/index/store.ts";
import { currentMetrics } from "../store/projection/rows.ts";
import { inspect } from "../values/inspect.ts";
import { pacedComparison } from "./compare/paced-comparison.ts";
import { conversationQueries } from "./conversation/queries.ts";
import { csvText } from "./csv/csv-text.ts";
import { MAX_ROWS, viewsOn, type Answers, type View } from "./panes/answering.ts";
import { fileQueries } from "./files/queries.ts";
import { actionPage, agentsOf } from "./panes/agents.ts";
import { decisionEntry, decisionRates } from "./panes/decisions.ts";
import { lineageOf } from "./panes/lineage.ts";
import { dependenciesOf } from "./panes/dependencies.ts";
import { excerptOf, failureOf } from "./panes/failure.ts";
import { storeView } from "./panes/graph-store.ts";
import { graphView } from "./panes/graph.ts";
import { allPoints, metricsOf } from "./panes/metrics.ts";
import { outputTail } from "./panes/output.ts";
import { overview } from "./panes/overview.ts";
import { runList } from "./panes/run-list.ts";
import { stateFields, stateSource, stateView } from "./panes/state.ts";
import { valueTable } from "./panes/value-table.ts";
import { partAt, previewFor, valueAt, valueCurve, valueText } from "./panes/values.ts";
import { workDetail } from "./panes/work.ts";
import type { RunQueries } from "./protocol.ts";
import { runTableQueries } from "./run-table/queries.ts";
import { taskQueries } from "./tasks/queries.ts";
import { usagePage } from "./spans/model-calls.ts";
import { spanDetail } from "./spans/span-detail.ts";
import { spanPage, spanPosition } from "./spans/span-tree.ts";
import { criticalPathOf } from "./timeline/path-cache.ts";
import { pathSummary } from "./timeline/path-summary.ts";
import { timelinePicture, timelineSelection } from "./timeline/timeline.ts";
import { Traces, type TracedRun } from "./timeline/traces.ts";
import { whyOf } from "./why/why.ts";

/** A value's children, or a string's characters. */
const MAX_PARTS = 20_000;

export function runQueries(store: Store): Answers<Omit<RunQueries, "workspace">> {
  const traces = new Traces();
  const ofRun = viewsOn(store);

  function ofTrace<Args extends unknown[], Answer>(
    view: View<TracedRun, Args, Answer>,
  ): ReturnType<typeof ofRun<Args, Answer>> {
    return ofRun(async (data, ...args: Args) => view(await traces.of(data), ...args));
  }

  return {
    ...conversationQueries(store),
    ...fileQueries(store),
    ...taskQueries(store),
    ...runTableQueries(store),
    runs: async () => runList(await store.list()),
    async presentRuns(...ids) {
      const listed = await store.list();
      return ids.filter((id) => listed.has(id));
    },
    overview: ofRun((data) => overview(data.name, data)),
    graph: ofRun(graphView),
    dependencies: ofRun(dependenciesOf),
    metrics: ofRun(metricsOf),
    metricPoints: ofRun(({ tables }, metric) =>
      allPoints(currentMetrics(tables).filter(({ name }) => name === metric)),
    ),
    workDetail: ofRun(({ tables }, uid) => {
      const row = tables.get("work", uid);
      return row ? workDetail(row) : null;
    }),
    why: ofRun(async (data, uid) => {
      const row = data.tables.get("work", uid);
      if (row?.kind !== "task") return null;
      const listed = await store.list();
      const named = "(SELECT json ->> 'name' FROM work_json WHERE work_json.id = work.id) = ?";
      const namesakes = data.run.starts > 1 ? data.tables.work(["kind = 'task'"], [named, row.name]) : [];
      return whyOf(row, {
        data,
        namesakes,
        workspace: store.files,
        valuesOf: (id) => listed.get(id)?.values,
      });
    }),
    lineage: ofRun(lineageOf),
    failure: ofRun(failureOf),
    excerpt: ofRun(excerptOf),
    state: ofRun(async (data) => stateView(await stateSource(store, data.name, data))),
    stateFields: ofRun(async (data) => stateFields(await stateSource(store, data.name, data))),
    store: ofRun((data, filter, limit) => storeView(data, filter, Math.min(limit, MAX_ROWS))),
    agents: ofRun(agentsOf),
    actions: ofRun((data, service, offset, limit) =>
      actionPage(data, service, offset, Math.min(limit, MAX_ROWS)),
    ),
    counterpart: ofRun(async ({ tables }, uid, other) =>
      counterpart(tables, uid, (await store.open(other)).tables),
    ),
    decisions: ofRun((data, filter, offset, limit) => {
      const page = decisionPage(data.tables, filter, offset, Math.min(limit, MAX_ROWS));
      return { ...page, rows: page.rows.map((row) => decisionEntry(data, row)) };
    }),
    decisionRates: ofRun(decisionRates),
    value: ofRun((data, ref, at, offset, limit) =>
      inspect(valueAt(data, ref), at, offset, Math.min(limit, MAX_PARTS), previewFor(data, ref)),
    ),
    valueTable: ofRun((data, ref, at, offset, limit) =>
      valueTable(partAt(data, ref, at), offset, Math.min(limit, MAX_ROWS)),
    ),
    valueText: ofRun((data, ref, at) => valueText(partAt(data, ref, at))),
    valueCurve: ofRun((data, ref, at) => valueCurve(partAt(data, ref, at))),
    output: ofRun(({ files }, uid, execution) => ({
      stdout: outputTail(files, uid, execution, "stdout"),
      stderr: outputTail(files, uid, execution, "stderr"),
    })),
    timeline: ofTrace(timelinePicture),
    timelineSelection: ofTrace(timelineSelection),
    criticalPath: ofTrace((data, live) => {
      const path = criticalPathOf(data, live);
      return path && pathSummary(path);
    }),
    spans: ofTrace(spanPage),
    spanPosition: ofTrace(spanPosition),
    spanDetail: ofTrace((data, id) => spanDetail(store.files, data, id)),
    usage: ofTrace((data, question, offset, limit) => usagePage(store.files, data, question, offset, limit)),
    compare: pacedComparison(store),
    csv: csvText,
  };
}
