// Which work the task table lists, and in what order. The index answers all but the questions about values.
import { LRUCache } from "lru-cache";
import type { IndexedRun } from "../../store/index/store.ts";
import { searchedIds, type TaskSearch } from "../../store/index/task-search.ts";
import { filterRows } from "./field-filter.ts";
import { fieldRows } from "./field-index.ts";
import { sortRows } from "./field-order.ts";

const FIELD = /^(args|result)($|[.[])/;

/** As the index's own lists are, each is kept until its run changes. */
const lists = new LRUCache<string, { version: string; ids: Promise<number[]> }>({ max: 8 });

export async function listedIds(data: IndexedRun, search: TaskSearch): Promise<number[]> {
  const { tables } = data;
  const { sort, descending, where = "" } = search;
  const field = sort !== null && FIELD.test(sort) ? sort : undefined;
  if (field === undefined && where.trim() === "") return searchedIds(tables, search);
  const byValues = async (): Promise<number[]> => {
    const listed = searchedIds(tables, field === undefined ? search : unsorted(search));
    let rows = await fieldRows(data, listed);
    if (where.trim() !== "") {
      // Among tasks in any state, or a result's name would be unknown to a list of failures.
      const anyState = searchedIds(tables, { ...unsorted(search), only: null, state: null });
      const kept = new Set(filterRows(await fieldRows(data, anyState), where).map(({ id }) => id));
      rows = rows.filter(({ id }) => kept.has(id));
    }
    return (field === undefined ? rows : sortRows(rows, field, descending)).map(({ id }) => id);
  };
  const key = JSON.stringify([tables.series, search]);
  const known = lists.get(key);
  const ids = known?.version === tables.version ? known.ids : byValues();
  lists.set(key, { version: tables.version, ids });
  ids.catch(() => lists.delete(key));
  return ids;
}

export function unsorted(search: TaskSearch): TaskSearch {
  return { ...search, sort: null, descending: false };
}
