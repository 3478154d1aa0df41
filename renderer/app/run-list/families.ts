import type { RunEntry } from "../../../engine/host/protocol.ts";

/** Each fork under its parent, oldest first. A family stands where its newest run did, and an orphan heads its own. */
export function byFamily<Run extends Pick<RunEntry, "id" | "fork">>(
  newestFirst: Run[],
): { run: Run; depth: number }[] {
  const byId = new Map(newestFirst.map((run) => [run.id, run]));
  const forks = new Map<string | undefined, Run[]>();
  for (const run of newestFirst.toReversed()) {
    if (run.fork && !forks.get(run.fork.parent)?.push(run)) forks.set(run.fork.parent, [run]);
  }
  const placed = new Map<Run, number>();
  const place = (run: Run, depth: number): void => {
    if (placed.has(run)) return;
    placed.set(run, depth);
    for (const fork of forks.get(run.id) ?? []) place(fork, depth + 1);
  };
  for (const run of newestFirst) {
    // A set, since folders that were renamed can name each other.
    const line = new Set([run]);
    for (const { fork } of line) line.add(byId.get(fork?.parent ?? "") ?? run);
    place([...line].at(-1) ?? run, 0);
  }
  return [...placed].map(([run, depth]) => ({ run, depth }));
}
