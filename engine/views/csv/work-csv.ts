import { csvText, type Cell } from "./csv-text.ts";
import type { RunRow, WorkRow } from "../../store/projection/rows.ts";

export const WORK_COLUMNS =
  "uid,kind,name,backend,state,attempts,reused,owner,cycle,node,submitted_ms,started_ms,finished_ms,ran_ms,error".split(
    ",",
  );

/** One line for each piece of work. */
export function workCsv(run: Pick<RunRow, "started">, rows: Iterable<WorkRow>): string {
  return csvText([WORK_COLUMNS, ...Array.from(rows, (row) => workCells(run, row))]);
}

export function workCells(run: Pick<RunRow, "started">, row: WorkRow): Cell[] {
  const { uid, kind, name, backend, state, attempts, reused, owner, cycle, node, history, error } = row;
  const ran = history.reduce((sum, { started, finished }) => sum + (finished ?? NaN) - started, 0);
  const facts = [uid, kind, name, backend, state, attempts, reused, owner, cycle, node];
  return [
    ...facts,
    ...[row.submitted, row.started, row.finished].map((at) => (at === null ? null : msSince(run, at))),
    history.length === 0 || Number.isNaN(ran) ? null : rounded(ran),
    error && `${error.name}: ${error.message}`,
  ];
}

export function msSince(run: Pick<RunRow, "started">, at: number): number {
  return rounded(at - run.started);
}

function rounded(ms: number): number {
  return Math.round(ms * 1000) / 1000;
}
