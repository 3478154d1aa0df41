import type { WorkKind, WorkState } from "../../flow/events.ts";
import { InputError } from "../../system/input-error.ts";
import { listOfWork } from "./pages.ts";
import { workConditions, type WorkFilter } from "./queries.ts";
import type { Condition, Snapshot } from "./snapshot.ts";

/** Null comes last, whichever way the list goes. */
const ORDERS = {
  uid: "uid",
  name: "substr(words, 1, instr(words, char(10)))",
  backend: "backend",
  state: "state",
  cycle: "cycle",
  node: "node",
  submitted: "submitted",
  waited: "finished - submitted - ran",
  ran: "iif(finished IS NULL OR starts = 0, NULL, ran)",
  attempts: "starts",
};

export type TaskColumn = keyof typeof ORDERS;

/** A null part leaves nothing out. */
export interface TaskSearch extends WorkFilter {
  /** Every word must be in the uid, the name or an attempt's error, in either case. */
  text: string;
  kind: WorkKind | null;
  backend: string | null;
  state: WorkState | null;
  cycle: number | null;
  /** The whole name, in either case. */
  name?: string | null;
  /** Conditions on arguments and results. The index knows no values, so these are left to the view. */
  where?: string;
  /** A `TaskColumn`, or else the path of a field, which is also the view's affair. */
  sort: string | null;
  descending: boolean;
}

/** Enough for an error's message, pasted whole. */
const MAX_WORDS = 200;

export function searchedIds(tables: Snapshot, search: TaskSearch): number[] {
  const words = [...new Set(search.text.toLowerCase().match(/\S+/g))];
  if (words.length > MAX_WORDS)
    throw new InputError(`A search can have at most ${MAX_WORDS} words. Leave some out.`);
  const { kind, backend, state, cycle, name, sort, descending } = search;
  const equal = Object.entries({ kind, backend, state, cycle }).filter(([, value]) => value !== null);
  const conditions = [
    ...workConditions(tables, search),
    ...equal.map(([column, value]): Condition => [`${column} = ?`, value]),
    ...words.map((word): Condition => ["instr(uid, ?) OR instr(words, ?)", word, word]),
    ...(name ? [["instr(words, ?) = 1", `${name.toLowerCase()}\n`] satisfies Condition] : []),
  ];
  const direction = descending ? "DESC" : "ASC";
  const sorted = sort !== null && Object.hasOwn(ORDERS, sort);
  const order = sorted ? `${ORDERS[sort as TaskColumn]} ${direction} NULLS LAST, seq` : `seq ${direction}`;
  return listOfWork(tables, conditions, order);
}
