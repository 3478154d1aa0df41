// What every view of a run starts from. The files beside this one answer a pane each.
//
// The first screen reads counts and one page of rows, and never scans a run's work.
import { spanIdOf, uidOf } from "../../flow/uid.ts";
import { backendTally, decisionPage, servicesOf } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { readable } from "../../store/projection/work-values.ts";
import { summarizeError } from "../../values/error-summary.ts";
import { shapeOf } from "../../values/shape.ts";
import { nameOf } from "../../store/projection/labels.ts";
import type { RunOverview } from "./answers.ts";
import { criteriaOf } from "./criteria.ts";
import { settingLines } from "./run-list.ts";

/** `id` is the name that the run was asked for by, which may hold a moment. */
export function overview(id: string, data: IndexedRun): RunOverview {
  const { run, tables, values, progress, problem } = data;
  const { campaign, file, status, started, finished, error, tasks, cycle, provenance } = run;
  const { updated, step, controls, fork, changedSources, traceId, spanPrefix } = run;
  const { changes, changeCount, shortened, otherRuntimes } = run;
  const current = run.pause?.task ?? (cycle === null ? null : uidOf("cycle", cycle + 1));
  const graphs = tables.all("graphs");
  return {
    id,
    name: nameOf(data.files),
    jobsLeft: [],
    runtimeNotice: null,
    earlierResults: run.earlierResults.map((earlier) => ({
      finished: earlier.finished,
      settings: settingLines(earlier, values),
    })),
    changes,
    changeCount,
    shortened,
    cache: run.cache,
    otherRuntimes,
    imported: run.imported,
    updated,
    step,
    controls,
    limits: run.limits,
    meters: run.meters,
    fork,
    changedSources,
    campaign,
    file,
    status,
    started,
    finished,
    error,
    tasks,
    cycle,
    provenance,
    progress,
    problem,
    settings: settingLines(run, values),
    backends: run.backends.map((backend) => ({ ...backend, ...backendTally(tables, backend.name) })),
    pause: pauseOf(data),
    trace: { traceId, root: spanIdOf(spanPrefix, null), current: spanIdOf(spanPrefix, current) },
    agents: servicesOf(tables, 0).total,
    isGraph: run.isGraph,
    hasMessages: graphs.some(({ keys }) => keys?.includes("messages")),
    graphs: graphs.map((graph) => ({ id: graph.id, name: graph.name })),
    decisions: decisionPage(tables, { node: null, from: null }, 0, 0).total,
    criteria: criteriaOf(data),
  };
}

function pauseOf(data: IndexedRun): RunOverview["pause"] {
  if (!data.run.pause) return null;
  const { value = null, ...point } = data.run.pause;
  const held = readable(data, value);
  return {
    ...point,
    questions: point.reason === "question" ? shapeOf(held).size : 0,
    error: point.reason === "failure" ? summarizeError(held) : null,
  };
}
