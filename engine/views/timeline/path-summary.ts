import type { CriticalPath } from "./critical-path.ts";
import type { Item, ItemKind } from "./item.ts";
import type { Cause } from "./track.ts";

const MAX_SHARES = 30;

/** The time that work of one name spent on the path for one cause. */
export interface PathShare {
  cause: Cause;
  kind: ItemKind;
  name: string;
  ms: number;
  /** Of the item with the longest single stretch. */
  id: string;
}

export interface PathSummary {
  /** In milliseconds. They add up to the run's duration. */
  totals: Record<Cause, number>;
  /** The largest first. */
  shares: PathShare[];
}

export function pathSummary({ track: { starts, ends, looks, items } }: CriticalPath): PathSummary {
  const totals = { running: 0, waiting: 0, delay: 0, paused: 0, code: 0, overhead: 0 };
  const shares = new Map<string, PathShare & { longest: number }>();
  starts.forEach((start, index) => {
    const ms = (ends[index] as number) - start;
    const cause = looks[index] as Cause;
    const { kind, name, id } = items[index] as Item;
    totals[cause] += ms;
    const key = `${cause} ${kind} ${name}`;
    const share = shares.get(key) ?? { cause, kind, name, ms: 0, id, longest: 0 };
    if (ms > share.longest) Object.assign(share, { id, longest: ms });
    share.ms += ms;
    shares.set(key, share);
  });
  const largest = [...shares.values()].sort((a, b) => b.ms - a.ms).slice(0, MAX_SHARES);
  return { totals, shares: largest.map(({ longest: _longest, ...share }) => share) };
}
