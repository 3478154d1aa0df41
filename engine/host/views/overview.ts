import { backendTally, decisionPage } from "../../index/queries.ts";
import type { IndexedRun } from "../../index/workspace-index.ts";
import type { RunOverview } from "../protocol.ts";
import { criteriaOf } from "./criteria.ts";
import { settingLines } from "./run-list.ts";
import { workEntry } from "./work.ts";

const MOST_CAUSES = 20;

/** `id` is the name that the run was asked for by, which may hold a moment. */
export function overview(id: string, data: IndexedRun): RunOverview {
  const { run, tables, values, progress, problem } = data;
  const { campaign, file, status, started, finished, error, tasks, cycle, provenance } = run;
  return {
    id,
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
    causes: run.causes
      .slice(0, MOST_CAUSES)
      .flatMap((uid) => tables.get("work", uid) ?? [])
      .map(workEntry),
    graphs: tables.all("graphs").map((graph) => ({ id: graph.id, name: graph.name })),
    decisions: decisionPage(tables, null, 0, 0).total,
    criteria: criteriaOf(data),
  };
}
