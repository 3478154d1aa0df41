import { servicesOf, workPage } from "../../store/index/queries.ts";
import type { Page } from "../../store/index/pages.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { preview } from "../../values/inspect.ts";
import type { ActionEntry, AgentEntry } from "./answers.ts";
import { changesBetween } from "./state.ts";
import { workDetail, workEntry } from "./work.ts";

const MAX_AGENTS = 500;
const MAX_CHANGES = 5;

export function agentsOf({ tables }: IndexedRun): AgentEntry[] {
  return servicesOf(tables, MAX_AGENTS)
    .rows.map(workDetail)
    .map(({ uid, name, backend, state, stateVersion }) => ({ uid, name, backend, state, stateVersion }));
}

/** An agent takes its actions in the order in which they came, so each starts from the state after the one before, but for ticks. */
export function actionPage(
  data: IndexedRun,
  service: string,
  offset: number,
  limit: number,
): Page<ActionEntry> {
  const actions = (from: number, count: number): Page<WorkRow> =>
    workPage(data.tables, { service }, { node: null, only: null, from: null, range: null }, from, count);
  const found = actions(offset, limit);
  const earlier = found.offset > 0 ? actions(found.offset - 1, 1).rows[0]?.agentState : undefined;
  let state = earlier === undefined ? undefined : readable(data, earlier);
  const rows = found.rows.map((row): ActionEntry => {
    if (row.agentState === undefined) return { ...workEntry(row), after: null, changes: null };
    const before = row.stateBefore === undefined ? state : readable(data, row.stateBefore);
    state = readable(data, row.agentState);
    const changes = before === undefined ? null : changesBetween(before, state, MAX_CHANGES);
    return { ...workEntry(row), after: preview(state), changes };
  });
  return { ...found, rows };
}
