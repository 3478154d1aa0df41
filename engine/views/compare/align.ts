import { groupBy } from "../../system/group-by.ts";
import { isLive, type RunData, type WorkRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { contentKey } from "./compared-shapes.ts";
import { betweenLanguages, likenessOf } from "./likeness.ts";

export type Pair = [WorkRow, WorkRow] | [WorkRow, undefined] | [undefined, WorkRow];

/**
 * Pairs the work of two runs by owner, name and arguments, never by uid. What is left over under one owner
 * is paired by name and order. Work with no partner is given only once a partner can no longer come.
 */
export function alignWork(left: RunData, right: RunData): Pair[] {
  const sides = [childrenByOwner(left), childrenByOwner(right)] as const;
  const pairs: Pair[] = [];
  // A row's key is a hash of its arguments as its own language has them.
  const translated = likenessOf(left.run, right.run) === betweenLanguages;
  const descend = (owners: [WorkRow, WorkRow] | undefined): void => {
    const closed = [left, right].map(
      ({ run }, side) => !isLive(run.status) || owners?.[side]?.finished != null,
    );
    const ours = sides[0].get(owners?.[0].uid ?? null) ?? [];
    const theirs = sides[1].get(owners?.[1].uid ?? null) ?? [];
    // After a resume with an item put in front, these have the keys of their former places.
    const alike = pairBy(ours, theirs, (row) =>
      row.kind === "task" ? null : `${row.kind} ${row.node} ${row.name} ${JSON.stringify(row.args)}`,
    );
    const exact = pairBy(alike.left, alike.right, (row) => row.key);
    // While both are open, a partner with the same arguments may yet be submitted.
    const settled = closed.includes(true);
    const equal = pairBy(exact.left, exact.right, (row, side) =>
      translated && settled && row.kind !== "cycle"
        ? `${row.kind} ${row.node} ${row.name} ${contentKey(readable(side === 0 ? left : right, row.args))}`
        : null,
    );
    const loose = pairBy(equal.left, equal.right, (row) =>
      settled ? `${row.kind} ${row.node} ${row.name}` : null,
    );
    const cycles = pairBy(loose.left, loose.right, (row) =>
      row.kind === "cycle" ? String(row.cycle) : null,
    );
    for (const pair of [...alike.pairs, ...exact.pairs, ...equal.pairs, ...loose.pairs, ...cycles.pairs]) {
      pairs.push(pair);
      // What a cached task started is only in the run that made its result.
      if (!pair.some(({ cache }) => cache?.taken)) descend(pair);
    }
    if (closed[1]) for (const row of cycles.left) pairs.push([row, undefined]);
    if (closed[0]) for (const row of cycles.right) pairs.push([undefined, row]);
  };
  descend(undefined);
  return pairs;
}

function childrenByOwner({ tables }: RunData): Map<string | null, WorkRow[]> {
  const rows = tables.all("work");
  const callers = new Map(rows.filter(({ kind }) => kind === "action").map(({ uid, owner }) => [uid, owner]));
  // An action is no component, so what it starts counts as its caller's.
  const above = (uid: string | null): string | null =>
    uid !== null && callers.has(uid) ? above(callers.get(uid) ?? null) : uid;
  return groupBy(
    rows.filter((row) => row.kind !== "action" && !row.superseded),
    (row) => above(row.owner),
  );
}

function pairBy(
  left: WorkRow[],
  right: WorkRow[],
  keyOf: (row: WorkRow, side: 0 | 1) => string | null,
): { pairs: [WorkRow, WorkRow][]; left: WorkRow[]; right: WorkRow[] } {
  const waiting = groupBy(right.toReversed(), (row) => keyOf(row, 1));
  waiting.delete(null);
  const pairs: [WorkRow, WorkRow][] = [];
  const alone = left.filter((row) => {
    const partner = waiting.get(keyOf(row, 0))?.pop();
    if (partner) pairs.push([row, partner]);
    return !partner;
  });
  const taken = new Set(pairs.map(([, partner]) => partner));
  return { pairs, left: alone, right: right.filter((row) => !taken.has(row)) };
}
