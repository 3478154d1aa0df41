// A run as a trace: its tree of spans, and in this folder also one span's details and the usage of models.
import type { WorkState } from "../../flow/events.ts";
import { startOfPage, type Page } from "../../store/index/pages.ts";
import { MAX_ROWS } from "../panes/answering.ts";
import type { Item, ItemKind } from "../timeline/item.ts";
import type { Trace } from "../timeline/trace.ts";
import type { TracedRun } from "../timeline/traces.ts";

export interface SpanQuestion {
  /** Keeps the spans whose name or id holds this, and those above them. */
  search: string;
  /** Keeps what went on at some time within these milliseconds from the run's start. */
  range: [number, number] | null;
  folded: string[];
}

export interface SpanEntry {
  /** A uid for work, and otherwise a span's id. */
  id: string;
  kind: ItemKind;
  name: string;
  state: WorkState;
  cycle: number | null;
  node: string | null;
  depth: number;
  children: number;
  /** Milliseconds from the run's start. */
  start: number;
  end: number | null;
}

const flattened = new WeakMap<Trace, { key: string; rows: Item[] }>();

export function spanPage(
  data: TracedRun,
  question: SpanQuestion,
  offset: number,
  limit: number,
): Page<SpanEntry> {
  const rows = rowsOf(data, question);
  const size = Math.min(limit, MAX_ROWS);
  const start = startOfPage(rows.length, offset, size);
  const entries = rows.slice(start, start + size).map((item) => spanEntry(item, data.run.started));
  return { total: rows.length, offset: start, rows: entries };
}

/** Where a span is among the rows; null when it is folded away or filtered out. */
export function spanPosition(data: TracedRun, question: SpanQuestion, id: string): number | null {
  const rows = rowsOf(data, question);
  const position = rows.indexOf(data.trace.find(id) as Item);
  return position < 0 ? null : position;
}

export function spanEntry(item: Item, origin: number): SpanEntry {
  const { id, kind, name, state, cycle, node, start, end, children } = item;
  let depth = 0;
  for (let above = item.parent; above; above = above.parent) depth++;
  const times = { start: start - origin, end: end === Infinity ? null : end - origin };
  return { id, kind, name, state, cycle, node, depth, children: children?.length ?? 0, ...times };
}

/** Scrolling asks for page after page of the same rows, so the last ones are kept. */
function rowsOf({ run, trace }: TracedRun, question: SpanQuestion): Item[] {
  const key = JSON.stringify([trace.version, question]);
  const known = flattened.get(trace);
  if (known?.key === key) return known.rows;

  const search = question.search.trim().toLowerCase();
  const [from, to] = question.range?.map((ms) => run.started + ms) ?? [];
  const filtered = search !== "" || from !== undefined;
  const named = new Map<string, boolean>();
  const matches = ({ id, kind, name, start, end }: Item): boolean => {
    if (start > (to ?? Infinity) || end < (from ?? -Infinity)) return false;
    if (!named.has(name)) named.set(name, name.toLowerCase().includes(search));
    return named.get(name) === true || kind === search || id.includes(search);
  };
  const kept = new Set<Item>();
  if (filtered) {
    walk(trace.root, (item) => {
      if (matches(item)) for (let up = item.parent; up && !kept.has(up); up = up.parent) kept.add(up);
      return true;
    });
  }
  const folded = new Set(question.folded);
  const rows: Item[] = [];
  walk(trace.root, (item) => {
    if (filtered && !kept.has(item) && !matches(item)) return false;
    rows.push(item);
    return item.children !== undefined && !folded.has(item.id);
  });
  flattened.set(trace, { key, rows });
  return rows;
}

/** Depth first. `visit` says whether to go into an item's children. */
function walk(root: Item, visit: (item: Item) => boolean): void {
  const stack = [root];
  for (let item = stack.pop(); item; item = stack.pop()) {
    if (!visit(item) || !item.children) continue;
    for (let at = item.children.length - 1; at >= 0; at--) stack.push(item.children[at] as Item);
  }
}
