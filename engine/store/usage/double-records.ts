// Finds a call that two instrumentations record with neither span under the other, as OpenInference's for LangChain
// and for OpenAI's client do.
import { factOf } from "../../telemetry/conventions.ts";
import type { SpanRow } from "../projection/rows.ts";

export type RecordedCall = Pick<SpanRow, "at" | "end" | "name" | "scope" | "attributes">;

/** The two spans of one call end one soon after the other, so only the latest calls are looked through. */
const MAX_CANDIDATES = 1000;
/** Two instrumentations may read different clocks, or round their times. */
const CLOCK_MS = 2;

/** Give it calls in the order in which they end. */
export class DoubleRecords {
  /** By their counts of tokens and then by what recorded them, the calls that no other has repeated. */
  private readonly single = new Map<string, Map<string, RecordedCall[]>>();

  /** Whether it spans an earlier call that another instrumentation recorded with the same counts. */
  repeats(call: RecordedCall, input: number | null, output: number | null): boolean {
    if (call.end === undefined || input === null) return false;
    const counts = `${input} ${output}`;
    const alike = this.single.get(counts) ?? new Map<string, RecordedCall[]>();
    this.single.set(counts, alike);
    // Some formats leave out the scope, and instrumentations name their spans differently.
    const recorder = call.scope || call.name;
    let looked = 0;
    for (const [other, calls] of alike) {
      if (++looked > MAX_CANDIDATES) break;
      if (other === recorder) continue;
      for (let index = calls.length - 1; index >= 0 && ++looked <= MAX_CANDIDATES; index--) {
        if (!isWithin(calls[index] as RecordedCall, call)) continue;
        calls.splice(index, 1);
        return true;
      }
    }
    if (!alike.get(recorder)?.push(call)) alike.set(recorder, [call]);
    return false;
  }
}

function isWithin(inner: RecordedCall, outer: RecordedCall): boolean {
  const agree = (fact: "responseId" | "responseModel"): boolean => {
    const [a, b] = [factOf(inner.attributes, fact), factOf(outer.attributes, fact)];
    return a === undefined || b === undefined || a === b;
  };
  const during = inner.at >= outer.at - CLOCK_MS && (inner.end ?? Infinity) > outer.at;
  return during && agree("responseId") && agree("responseModel");
}
