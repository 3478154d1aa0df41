import { startOfPage, type Page } from "../../store/index/pages.ts";
import { MAX_ROWS } from "../panes/answering.ts";
import type { SpanRow } from "../../store/projection/rows.ts";
import { readPrices } from "../../store/usage/prices.ts";
import { modelCalls, runUsage, sumUsage, type Prices, type Usage } from "../../store/usage/usage.ts";
import type { Item } from "../timeline/item.ts";
import type { Trace } from "../timeline/trace.ts";
import { spanEntry, type SpanEntry } from "./span-tree.ts";
import type { TracedRun } from "../timeline/traces.ts";
import type { Files } from "../../store/journal/files.ts";

export type UsageGrouping = "call" | "decision" | "node" | "cycle";

/** A call of a model, or the calls of one decision, node or cycle. */
export interface UsageEntry {
  name: string;
  cycle: number | null;
  node: string | null;
  /** Of the call, or of the decision. */
  span: SpanEntry | null;
  usage: Usage;
}

export interface UsagePage extends Page<UsageEntry> {
  /** Of the whole run, whatever the range. */
  run: Usage;
  /** Why the workspace's prices cannot be read. */
  priceProblem: string | null;
}

type Noted = SpanRow & { item: Item };

const noted = new WeakMap<Trace, { version: number; spans: Noted[]; calls: Noted[] }>();

/** `range` keeps the calls that went on at some time within these milliseconds from the run's start. */
export function usagePage(
  workspace: Files,
  { run, trace }: TracedRun,
  { by, range }: { by: UsageGrouping; range: [number, number] | null },
  offset: number,
  limit: number,
): UsagePage {
  const { prices, priceProblem } = pricesOf(workspace);
  const { spans, calls } = notedIn(trace);
  const [from = -Infinity, to = Infinity] = range?.map((ms) => run.started + ms) ?? [];
  const inRange = ({ item }: Noted): boolean => item.start <= to && item.end >= from;
  const ofSpan = (item: Item, usage: Usage): UsageEntry => {
    const { cycle, node } = placeOf(item);
    return { name: item.name, cycle, node, span: spanEntry(item, run.started), usage };
  };

  let rows: (() => UsageEntry)[];
  if (by === "call") {
    rows = calls.filter(inRange).map((call) => () => ofSpan(call.item, sumUsage([call], prices)));
  } else {
    const sums = runUsage(spans.filter(inRange), prices)[`${by}s`];
    rows = Object.entries(sums).map(([key, usage]) => () => {
      const item = by === "decision" ? trace.find(key) : undefined;
      if (item) return ofSpan(item, usage);
      const [cycle, node] = by === "cycle" ? [Number(key), null] : [null, key];
      return { name: node ?? `cycle ${key}`, cycle, node, span: null, usage };
    });
  }
  const size = Math.min(limit, MAX_ROWS);
  const start = startOfPage(rows.length, offset, size);
  return {
    total: rows.length,
    offset: start,
    rows: rows.slice(start, start + size).map((row) => row()),
    run: sumUsage(calls, prices),
    priceProblem,
  };
}

export function usageUnder(workspace: Files, trace: Trace, top: Item): Usage | null {
  const calls = notedIn(trace).calls.filter(({ item }) => nearest(item, (above) => above === top));
  return calls.length > 0 ? sumUsage(calls, pricesOf(workspace).prices) : null;
}

/** Only the spans that bear on usage, each under the nearest other such, so a run's size does not matter. */
function notedIn(trace: Trace): { spans: Noted[]; calls: Noted[] } {
  const known = noted.get(trace);
  if (known?.version === trace.version) return known;
  const spans = [...trace.usage].map(([item, { scope, attributes }]): Noted => {
    const { cycle, node } = placeOf(item);
    const parent = nearest(item.parent, (above) => trace.usage.has(above))?.id ?? null;
    const place = cycle === null ? undefined : { cycle, ...(node !== null && { node }) };
    const { id, name, start: at } = item;
    const end = item.end === Infinity ? undefined : item.end;
    return { item, id, parent, name, at, end, attributes, place, kind: 0, scope, owner: null };
  });
  spans.sort((a, b) => a.at - b.at);
  const made = { version: trace.version, spans, calls: modelCalls(spans) };
  noted.set(trace, made);
  return made;
}

function placeOf(item: Item): Pick<Item, "cycle" | "node"> {
  return nearest(item, ({ cycle }) => cycle !== null) ?? item;
}

/** The item itself, or the first above it, that passes. */
function nearest(start: Item | undefined, passes: (item: Item) => boolean): Item | undefined {
  let item = start;
  while (item && !passes(item)) item = item.parent;
  return item;
}

function pricesOf(workspace: Files): { prices: Prices; priceProblem: string | null } {
  try {
    return { prices: readPrices(workspace), priceProblem: null };
  } catch (error) {
    return { prices: {}, priceProblem: (error as Error).message };
  }
}
