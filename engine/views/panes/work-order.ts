// The order of work, which is all that a run records where a campaign awaits a value and passes it on as plain data.
import type { WorkRow } from "../../store/projection/rows.ts";

export type Ordered = Pick<WorkRow, "uid" | "name" | "owner" | "submitted" | "finished" | "history">;

/** The work of the same owner that had ended when this was asked for, with none of `rows` wholly between the two. */
export function predecessors<Row extends Ordered>(row: Row, rows: Row[]): Row[] {
  const earlier = rows.filter(
    (other) => other !== row && other.owner === row.owner && endOf(other) <= row.submitted,
  );
  const latest = earlier.reduce((at, { submitted }) => Math.max(at, submitted), -Infinity);
  return earlier.filter((other) => endOf(other) > latest || other.submitted === latest);
}

/**
 * What came before each name's first call, and the first step back to an earlier name, as a loop takes. Later steps are
 * left out: where branches run side by side, any name comes to follow any other. `rows` are in the order of submission.
 */
export function orderOfNames(rows: Ordered[]): [source: string, target: string][] {
  const places = new Map([...new Set(rows.map(({ name }) => name))].map((name, place) => [name, place]));
  const isBack = (source: string, target: string): boolean =>
    (places.get(source) ?? 0) > (places.get(target) ?? 0);
  const [met, repeated] = [new Set<string>(), new Set<string>()];
  return rows.flatMap((row) => {
    const { name } = row;
    if (repeated.has(name)) return [];
    const before = [...new Set(predecessors(row, rows).map((other) => other.name))];
    const sources = before.filter((source) => (met.has(name) ? isBack(source, name) : source !== name));
    if (met.has(name) && sources.length > 0) repeated.add(name);
    met.add(name);
    return sources.map((source): [string, string] => [source, name]);
  });
}

/** A resume runs a block again, long after what followed it. */
function endOf({ history, finished }: Ordered): number {
  return history.find(({ state }) => state === "done")?.finished ?? finished ?? Infinity;
}
