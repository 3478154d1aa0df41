import type { WorkKind, WorkState } from "../../flow/events.ts";
import type { WorkRow } from "../projection/rows.ts";
import type { WorkItem } from "../../views/timeline/item.ts";
import type { IndexedTables } from "./indexed-tables.ts";
import { passing, type Page, type WorkFilter } from "./queries.ts";
import { listWork, pageOfWork } from "./work-lists.ts";

/** Null comes last, whichever way the list goes. */
const ORDERS = {
  uid: ({ id }) => id,
  name: ({ name }) => name.toLowerCase(),
  backend: ({ backend }) => backend,
  state: ({ state }) => state,
  cycle: ({ cycle }) => cycle,
  node: ({ node }) => node,
  submitted: ({ start }) => start,
  waited: ({ start, end, ran }) => (end === Infinity ? null : end - start - ran),
  ran: ({ end, starts, ran }) => (end === Infinity || starts === 0 ? null : ran),
  attempts: ({ starts }) => starts,
} satisfies Record<string, (item: WorkItem) => string | number | null>;

export type TaskColumn = keyof typeof ORDERS;

/** A null part leaves nothing out. */
export interface TaskSearch extends WorkFilter {
  /** Every word must be in the uid, the name or an attempt's error, in either case. */
  text: string;
  kind: WorkKind | null;
  backend: string | null;
  state: WorkState | null;
  cycle: number | null;
  sort: TaskColumn | null;
  descending: boolean;
}

const MAX_WORDS = 20;

export function searchTasks(
  tables: IndexedTables,
  search: TaskSearch,
  offset: number,
  limit: number,
): Page<WorkRow> {
  const words = search.text.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MAX_WORDS);
  const { kind, backend, state, cycle, sort, descending } = search;
  const passes = passing(tables, search);
  const lowered = new Map<string, string>();
  const holdsWords = ({ id, name, errors }: WorkItem): boolean => {
    if (!lowered.has(name)) lowered.set(name, name.toLowerCase());
    return words.every(
      (word) => id.includes(word) || errors.includes(word) || lowered.get(name)?.includes(word),
    );
  };
  const keep = (item: WorkItem): boolean =>
    (kind === null || item.kind === kind) &&
    (backend === null || item.backend === backend) &&
    (state === null || item.state === state) &&
    (cycle === null || item.cycle === cycle) &&
    passes(item) &&
    (words.length === 0 || holdsWords(item));
  const arrange = (items: WorkItem[]): WorkItem[] => {
    if (sort === null || !Object.hasOwn(ORDERS, sort)) return descending ? items.reverse() : items;
    const sign = descending ? -1 : 1;
    const keyed = items.map((item) => ({ item, key: ORDERS[sort](item) }));
    keyed.sort(({ key: a }, { key: b }) =>
      a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -sign : sign,
    );
    return keyed.map(({ item }) => item);
  };
  return pageOfWork(tables, listWork(tables, search, keep, arrange), offset, limit);
}
