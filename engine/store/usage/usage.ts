import { ACCEPT } from "../../accept/names.ts";
import type { SpanRow } from "../projection/rows.ts";
import { factOf } from "../../telemetry/conventions.ts";
import { DoubleRecords, type RecordedCall } from "./double-records.ts";

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  /** For input that the provider read from its cache. Default: as `input`. */
  cachedInput?: number | undefined;
}

/** By the model's name. */
export type Prices = Record<string, Price>;

/** Null is "not measured". `cached` is a part of `input`, and `reasoning` a part of `output`. */
export interface Tokens {
  input: number | null;
  output: number | null;
  cached: number | null;
  reasoning: number | null;
}

export interface Usage extends Tokens {
  calls: number;
  /** The calls that lack a count of their input or their output. */
  unmeasured: number;
  /** Of the calls that were measured and have a price; null when there is none. */
  cost: number | null;
  /** The measured calls that `cost` leaves out. */
  unpriced: number;
}

type UsageSpan = Pick<SpanRow, "id" | "parent"> & RecordedCall;

const INFERENCE = new Set<unknown>(["chat", "text_completion", "generate_content", "embeddings"]);

export function tokensOf({ attributes }: Pick<SpanRow, "attributes">): Tokens {
  const count = (kind: keyof Tokens): number | null => {
    const given = factOf(attributes, `${kind}Tokens`);
    return (typeof given === "number" || typeof given === "string") && /^\d+$/.test(String(given))
      ? Number(given)
      : null;
  };
  return {
    input: count("input"),
    output: count("output"),
    cached: count("cached"),
    reasoning: count("reasoning"),
  };
}

/**
 * One span for each call of a model. Agents' spans often repeat what the calls under them used, and two
 * instrumentations may each record one call, so the innermost span that has a count stands for the call.
 * Give it all of a run's spans, and narrow the result.
 */
export function modelCalls<Span extends UsageSpan>(spans: readonly Span[]): Span[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  /** The spans around a call that may speak of it too. */
  function* repeaters(span: Span): Generator<Span> {
    const seen = new Set([span]);
    let inTool = false;
    for (
      let outer = byId.get(span.parent ?? "");
      outer && !seen.has(outer);
      outer = byId.get(outer.parent ?? "")
    ) {
      seen.add(outer);
      // A call that a tool makes is not the call that asked for the tool.
      if (!(inTool && isInference(outer))) yield outer;
      inTool ||= factOf(outer.attributes, "operation") === "execute_tool";
    }
  }
  const innermost = (some: Span[]): Span[] => {
    const outer = new Set(some.flatMap((span) => [...repeaters(span)]));
    return some.filter((span) => !outer.has(span));
  };
  const counted = new Set(innermost(spans.filter(hasCount)));
  const uncovered = spans.filter(
    (span) =>
      isInference(span) && !hasCount(span) && ![...repeaters(span)].some((outer) => counted.has(outer)),
  );
  const calls = new Set([...counted, ...innermost([...counted, ...uncovered])]);
  const doubles = new DoubleRecords();
  for (const call of [...counted].sort((a, b) => (a.end ?? 0) - (b.end ?? 0) || b.at - a.at)) {
    const { input, output } = tokensOf(call);
    if (doubles.repeats(call, input, output)) calls.delete(call);
  }
  return spans.filter((span) => calls.has(span));
}

/** `calls` are all or some of what `modelCalls` gave. */
export function sumUsage(calls: readonly Pick<SpanRow, "attributes">[], prices: Prices = {}): Usage {
  const sum: Usage = {
    calls: calls.length,
    unmeasured: 0,
    input: null,
    output: null,
    cached: null,
    reasoning: null,
    cost: null,
    unpriced: 0,
  };
  for (const call of calls) {
    const tokens = tokensOf(call);
    for (const key of ["input", "output", "cached", "reasoning"] as const) {
      if (tokens[key] !== null) sum[key] = (sum[key] ?? 0) + tokens[key];
    }
    const { input } = tokens;
    const output = tokens.output ?? (factOf(call.attributes, "operation") === "embeddings" ? 0 : null);
    const price = priceOf(call, prices);
    if (input === null || output === null) sum.unmeasured++;
    else if (!price) sum.unpriced++;
    else {
      const cached = Math.min(tokens.cached ?? 0, input);
      const inputCost = (input - cached) * price.input + cached * (price.cachedInput ?? price.input);
      sum.cost = (sum.cost ?? 0) + (inputCost + output * price.output) / 1e6;
    }
  }
  return sum;
}

export interface RunUsage {
  run: Usage;
  /** By the cycle's number. */
  cycles: Record<string, Usage>;
  /** By the node's id, over all cycles. */
  nodes: Record<string, Usage>;
  /** By the id of the `accept` span, rejected attempts included. */
  decisions: Record<string, Usage>;
}

/** `spans` are all of a run's, those of its work included, since a call in a task hangs from the task's span. */
export function runUsage(spans: readonly SpanRow[], prices: Prices = {}): RunUsage {
  const calls = modelCalls(spans);
  const byId = new Map(spans.map((span) => [span.id, span]));
  const decisionsAround = (call: SpanRow): string[] => {
    const around = new Set<SpanRow>();
    for (let span = byId.get(call.id); span && !around.has(span); span = byId.get(span.parent ?? ""))
      around.add(span);
    return [...around].flatMap(({ id, attributes }) =>
      ACCEPT.name in attributes && !(ACCEPT.attempt in attributes) ? id : [],
    );
  };
  const summedBy = (keysOf: (call: SpanRow) => (string | number | undefined)[]): Record<string, Usage> => {
    const groups = new Map<string | number | undefined, SpanRow[]>();
    for (const call of calls) {
      for (const key of keysOf(call)) if (!groups.get(key)?.push(call)) groups.set(key, [call]);
    }
    groups.delete(undefined);
    return Object.fromEntries([...groups].map(([key, group]) => [String(key), sumUsage(group, prices)]));
  };
  return {
    run: sumUsage(calls, prices),
    cycles: summedBy(({ place }) => [place?.cycle]),
    nodes: summedBy(({ place }) => [place?.node]),
    decisions: summedBy(decisionsAround),
  };
}

export function isInference({ attributes }: UsageSpan): boolean {
  return INFERENCE.has(factOf(attributes, "operation"));
}

export function hasCount(span: UsageSpan): boolean {
  const { input, output } = tokensOf(span);
  return input !== null || output !== null;
}

function priceOf({ attributes }: Pick<SpanRow, "attributes">, prices: Prices): Price | undefined {
  const model = [factOf(attributes, "responseModel"), factOf(attributes, "requestModel")].find(
    (name) => typeof name === "string" && Object.hasOwn(prices, name),
  );
  return typeof model === "string" ? prices[model] : undefined;
}
