import { spanIdOf } from "../../flow/uid.ts";
import type { JournalRecord, SpanRecord } from "../../store/journal/records.ts";
import { DoubleRecords } from "../../store/usage/double-records.ts";
import { hasCount, isInference, sumUsage, tokensOf, type Prices } from "../../store/usage/usage.ts";
import { factOf, usageAttributes } from "../../telemetry/conventions.ts";

type Call = Pick<SpanRecord, "attributes">;

/** As much of a span as tells whether it stands for a call. */
interface Span {
  parent: Span | undefined;
  at?: number;
  inference?: boolean;
  tool?: boolean;
  /** Set while its own count is in the sums. */
  call?: Call | undefined;
  /** Once it has ended, whether another instrumentation's span beside it has the same call. */
  double?: boolean | undefined;
  /** What lies under it, of which it only repeats: a call with a count, or one without. */
  repeats?: "counted" | "uncounted";
}

/** Counts tokens and cost as spans arrive. It finds the calls that `modelCalls` does, without a pass over them all. */
export class CallMeter {
  tokens = 0;
  cost = 0;
  /** The calls in flight, each with the uid of the work that made it. */
  readonly open = new Map<Span, string | null>();
  private prices: Prices = {};
  private partlyMeasured = 0;
  private readonly unpricedCalls = new Map<string, number>();
  private readonly calls = new Set<Call>();
  private readonly doubles = new DoubleRecords();
  private readonly uncounted = new Set<Span>();
  private readonly spans = new Map<string, Span>();

  constructor(private readonly spanPrefix: string) {}

  get unpriced(): string[] {
    return [...this.unpricedCalls.keys()];
  }

  get unmeasured(): number {
    const alone = (span: Span): boolean =>
      !span.repeats && !this.open.has(span) && !repeaters(span).some(({ call, double }) => call ?? double);
    return this.partlyMeasured + [...this.uncounted].filter(alone).length;
  }

  /** They apply to the calls so far too. */
  setPrices(prices: Prices): void {
    this.prices = prices;
    this.tokens = 0;
    this.cost = 0;
    this.partlyMeasured = 0;
    this.unpricedCalls.clear();
    for (const call of this.calls) this.sum(call, 1);
  }

  add(record: JournalRecord<unknown>): void {
    if (record.t === "span") this.addSpan(record);
    else if (record.t === "begin" || record.t === "finish") this.open.clear();
    else if (record.t === "submit" && this.spans.size > 0) {
      // A call in a task hangs from the task's span, and through it from whatever was around the task.
      const parent = this.spans.get(record.span ?? spanIdOf(this.spanPrefix, record.owner));
      if (parent) this.spans.set(spanIdOf(this.spanPrefix, record.uid), { parent });
    } else if (record.t === "end" || record.t === "retry") {
      for (const [span, owner] of this.open) if (owner === record.uid) this.open.delete(span);
    }
  }

  private addSpan(record: SpanRecord): void {
    const { id, at, attributes } = record;
    const span = this.spans.get(id) ?? { parent: this.spans.get(record.parent ?? ""), at };
    this.spans.set(id, span);
    // Code that runs again gives its spans the same ids, and pays for its calls again.
    if (span.at !== at) {
      span.call = undefined;
      span.double = undefined;
    }
    span.at = at;
    span.inference = isInference(record);
    span.tool = factOf(attributes, "operation") === "execute_tool";
    if (span.inference && record.end === undefined) this.open.set(span, record.owner);
    else this.open.delete(span);
    if (hasCount(record)) this.count(span, record);
    else if (span.inference) {
      this.uncounted.add(span);
      for (const outer of repeaters(span)) outer.repeats ??= "uncounted";
    }
  }

  private count(span: Span, { attributes, at, end, name, scope }: SpanRecord): void {
    this.uncounted.delete(span);
    for (const outer of repeaters(span)) {
      outer.repeats = "counted";
      this.withdraw(outer);
    }
    if (span.repeats === "counted") return;
    this.withdraw(span);
    const call = { attributes: usageAttributes(attributes), at, end, name, scope };
    const { input, output } = tokensOf(call);
    if (end !== undefined) span.double ??= this.doubles.repeats(call, input, output);
    if (span.double) return;
    span.call = call;
    this.calls.add(span.call);
    this.sum(span.call, 1);
  }

  private withdraw(span: Span): void {
    if (!span.call) return;
    this.calls.delete(span.call);
    this.sum(span.call, -1);
    span.call = undefined;
  }

  private sum(call: Call, sign: 1 | -1): void {
    const { input, output, cost, unmeasured, unpriced } = sumUsage([call], this.prices);
    this.tokens += sign * ((input ?? 0) + (output ?? 0));
    this.cost += sign * (cost ?? 0);
    this.partlyMeasured += sign * unmeasured;
    if (unpriced === 0) return;
    const names = [factOf(call.attributes, "requestModel"), factOf(call.attributes, "responseModel")];
    const model = names.find((name) => typeof name === "string") ?? "(unnamed)";
    const count = (this.unpricedCalls.get(model) ?? 0) + sign;
    if (count === 0) this.unpricedCalls.delete(model);
    else this.unpricedCalls.set(model, count);
  }
}

/** The spans around a call that may speak of it too. A call that a tool makes is not the one that asked for the tool. */
function repeaters(span: Span): Span[] {
  const found: Span[] = [];
  let inTool = false;
  for (let outer = span.parent; outer; outer = outer.parent) {
    if (!(inTool && outer.inference)) found.push(outer);
    inTool ||= outer.tool === true;
  }
  return found;
}
