import type { DecisionRow } from "../../journal/rows.ts";
import type { Stored } from "../../journal/value-store.ts";
import type { RunData } from "../../runs/run-record.ts";
import { readable } from "../../runs/work-values.ts";
import { preview } from "../../values/inspect.ts";
import type { DecisionEntry } from "../protocol.ts";

export function decisionEntry(data: RunData, row: DecisionRow): DecisionEntry {
  const line = (value: Stored | undefined): string | null =>
    value === undefined ? null : preview(readable(data, value), 160);
  return {
    ...row,
    attempts: row.attempts.map((attempt) => ({ ...attempt, value: line(attempt.value) })),
    fallback: line(row.fallback),
  };
}
