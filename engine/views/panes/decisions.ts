import { decisionPage, tasksInSpans, type DecisionFilter } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import type { DecisionRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { preview } from "../../values/inspect.ts";
import type { DecisionEntry } from "./answers.ts";
import { changesBetween } from "./state.ts";

const LINE = 160;
const MAX_CHANGES = 6;
const MAX_TASKS = 20;
/** Spans and tasks are timed by different clocks. */
export const SLACK_MS = 1000;

/** Counts of the decisions that have come to an end. */
export interface DecisionRates {
  decided: number;
  firstTry: number;
  reasked: number;
  fallback: number;
  notAccepted: number;
  /** Most frequent first. */
  rejections: { check: string; count: number }[];
}

export function decisionEntry(data: IndexedRun, row: DecisionRow): DecisionEntry {
  const values = row.attempts.map(({ value }) => (value === undefined ? undefined : readable(data, value)));
  return {
    ...row,
    attempts: row.attempts.map((attempt, position) => {
      const [before, value] = [values[position - 1], values[position]];
      return {
        ...attempt,
        value: value === undefined ? null : preview(value, LINE),
        changes:
          before === undefined || value === undefined ? [] : changesBetween(before, value, MAX_CHANGES),
        tasks: tasksUnder(data, attempt.span),
      };
    }),
    fallback: row.fallback === undefined ? null : preview(readable(data, row.fallback), LINE),
  };
}

function tasksUnder({ tables }: IndexedRun, id: string): string[] {
  const span = tables.get("spans", id);
  if (!span) return [];
  const isUnder = (inner: string | null | undefined, depth = 0): boolean =>
    inner === id || (inner != null && depth < 20 && isUnder(tables.get("spans", inner)?.parent, depth + 1));
  const [from, to] = [span.at - SLACK_MS, (span.end ?? Number.MAX_SAFE_INTEGER) + SLACK_MS];
  return tasksInSpans(tables, span.owner, from, to)
    .filter((work) => isUnder(work.span))
    .slice(0, MAX_TASKS)
    .map(({ uid }) => uid);
}

export function decisionRates({ tables }: IndexedRun, filter: DecisionFilter): DecisionRates {
  const { rows } = decisionPage(tables, filter, 0, Number.MAX_SAFE_INTEGER);
  const decided = rows.filter(({ disposition }) => disposition !== null);
  const count = (holds: (row: DecisionRow) => boolean): number => decided.filter(holds).length;
  const rejections = new Map<string, number>();
  for (const { name, passed } of rows.flatMap((row) => row.attempts.flatMap(({ checks }) => checks))) {
    if (!passed) rejections.set(name, (rejections.get(name) ?? 0) + 1);
  }
  return {
    decided: decided.length,
    firstTry: count(({ disposition, attempts }) => disposition === "accepted" && attempts.length <= 1),
    reasked: count(({ attempts }) => attempts.length > 1),
    fallback: count(({ disposition }) => disposition === "fallback"),
    notAccepted: count(({ disposition }) => disposition === "not_accepted"),
    rejections: [...rejections]
      .map(([check, times]) => ({ check, count: times }))
      .sort((a, b) => b.count - a.count),
  };
}
