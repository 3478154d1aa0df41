import type { TaskSearch, WorkKind, WorkState } from "../../engine/host/protocol.ts";
import { goTo, useFilter, useView } from "./view-store.ts";

export const KINDS: WorkKind[] = ["task", "block", "service", "action"];
export const STATES: WorkState[] = ["pending", "running", "done", "failed", "cancelled"];
export const ANY_KIND = "any";

/** What the address asks of the task table. A sort that starts with a minus goes downwards. */
export function useTaskSearch(): TaskSearch {
  const filter = useFilter();
  const {
    find = "",
    kind,
    backend,
    state,
    cycle = "",
    name,
    where = "",
    order,
  } = useView((view) => view.params);
  return {
    ...filter,
    text: find,
    kind: kind === ANY_KIND ? null : (KINDS.find((known) => known === kind) ?? "task"),
    backend: backend ?? null,
    state: STATES.find((known) => known === state) ?? null,
    cycle: /^\d+$/.test(cycle) ? Number(cycle) : null,
    name: name ?? null,
    where,
    sort: order?.replace(/^-/, "") ?? null,
    descending: order?.startsWith("-") ?? false,
  };
}

/** Opens the table on the work of any kind that has these words. */
export function searchTasks(find: string): void {
  const { backend, state, cycle, name, where, ...params } = useView.getState().params;
  goTo({ view: "tasks", params: { ...params, find, kind: ANY_KIND } });
}
