// A call of a model or a tool may never report its end: its worker was stopped, or its client ignored the signal.
import { CALLS_SCOPE, CANCELLED } from "../../telemetry/call-names.ts";
import type { JournalRecord } from "../journal/records.ts";
import type { Projection } from "./projection.ts";
import type { RunRow, SpanRow } from "./rows.ts";

export function followCall(run: RunRow, { id, scope, owner, end }: SpanRow): void {
  if (scope !== CALLS_SCOPE || run.imported) return;
  const { [id]: _earlier, ...others } = run.openCalls ?? {};
  const open = end === undefined ? { ...others, [id]: owner } : others;
  run.openCalls = Object.keys(open).length > 0 ? open : undefined;
}

/** Code that ends well may leave a call behind, which goes on. */
export function closeCallsOf(projection: Projection, record: JournalRecord): void {
  if (record.t === "retry" || (record.t === "end" && record.state !== "done"))
    closeCalls(projection, record.at, record.uid);
}

/** With no `owner`, all of them. */
export function closeCalls({ run, tables }: Projection, at: number, owner?: string): void {
  for (const [id, own] of Object.entries(run.openCalls ?? {})) {
    const span = owner === undefined || own === owner ? tables.get("spans", id) : undefined;
    if (!span) continue;
    const closed = {
      ...span,
      end: Math.max(at, span.at),
      attributes: { ...span.attributes, [CANCELLED]: true },
    };
    tables.put("spans", id, closed);
    followCall(run, closed);
  }
}
