import { csvText, type Cell } from "./csv-text.ts";
import type { RunRow, WorkRow } from "../../store/projection/rows.ts";

const HEADER =
  "uid,kind,name,backend,state,attempts,reused,owner,cycle,node,submitted_ms,started_ms,finished_ms,ran_ms,error";

/** One line for each piece of work. Times are milliseconds from the run's start. */
export function workCsv(run: Pick<RunRow, "started">, rows: Iterable<WorkRow>): string {
  const rounded = (ms: number): number => Math.round(ms * 1000) / 1000;
  const since = (at: number | null): Cell => (at === null ? null : rounded(at - run.started));
  const line = (row: WorkRow): Cell[] => {
    const { uid, kind, name, backend, state, attempts, reused, owner, cycle, node, history, error } = row;
    const ran = history.reduce((sum, { started, finished }) => sum + (finished ?? NaN) - started, 0);
    const facts = [uid, kind, name, backend, state, attempts, reused, owner, cycle, node];
    return [
      ...facts,
      ...[row.submitted, row.started, row.finished].map(since),
      history.length === 0 || Number.isNaN(ran) ? null : rounded(ran),
      error && `${error.name}: ${error.message}`,
    ];
  };
  return csvText([HEADER.split(","), ...Array.from(rows, line)]);
}
