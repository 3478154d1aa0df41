/** Where something happened in one run. `uid` orders what happened in the same instant. */
export interface Moment {
  at: number;
  uid: string;
}

export interface Timed {
  /** In the left run and in the right one. Absent in a run that does not have it. */
  moments: [Moment | undefined, Moment | undefined];
  /** Decides between two that nothing else orders. It must not depend on which run is the left. */
  label: string;
}

/**
 * Puts what two runs have into one order, which is the same if the runs change sides. Their clocks cannot be
 * compared, so each run's own order is kept wherever the other's allows it. `shared` has each run's times of the
 * events that both have, and says how far a run had come.
 */
export function earliestFirst<T extends Timed>(items: T[], shared: [number[], number[]]): T[] {
  const progress = new Map<T, number>();
  // The latest first, so that the next is popped.
  const queues = ([0, 1] as const).map((side) => {
    const moment = (item: T): Moment => item.moments[side] as Moment;
    const queue = items
      .filter(moment)
      .sort((a, b) => moment(a).at - moment(b).at || order(moment(a).uid, moment(b).uid));
    const times = shared[side].toSorted((a, b) => a - b);
    let passed = 0;
    for (const item of queue) {
      while ((times[passed] ?? Infinity) < moment(item).at) passed++;
      progress.set(item, (progress.get(item) ?? 0) + passed);
    }
    return queue.reverse();
  });
  const sides = ({ moments }: T): number => moments.filter(Boolean).length;
  // What only one run has goes first: the other head is still to come in that run too.
  const precedence = (a: T, b: T): number =>
    sides(a) - sides(b) || (progress.get(a) ?? 0) - (progress.get(b) ?? 0) || order(a.label, b.label);
  const merged = new Set<T>();
  while (merged.size < items.length) {
    for (const queue of queues) while (merged.has(queue.at(-1) as T)) queue.pop();
    merged.add(queues.flatMap((queue) => queue.slice(-1)).sort(precedence)[0] as T);
  }
  return [...merged];
}

function order(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
