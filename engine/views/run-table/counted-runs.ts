// Which runs count towards a group. An interval takes each as one independent trial, so a run that is not
// finished, or that repeats another, is left out and named.
import type { RunFacts } from "./run-facts.ts";
import { isSeed, own } from "../panes/flat-settings.ts";

export interface LeftOut {
  id: string;
  reason: string;
}

/** Why a run has no final value that could count. */
export function unfit(run: RunFacts, metric: string): string | undefined {
  const value = own(run.metrics, metric);
  if (run.status === "running" || run.status === "reading") return `still ${run.status}`;
  if (run.status !== "done") return run.status;
  if (value === undefined) return `no ${metric}`;
  return typeof value === "number" ? undefined : `${metric} ended as ${value}`;
}

/** Of one group's fit runs, newest first. `all` are the workspace's, through which a fork's origin is found. */
export function independent(
  runs: RunFacts[],
  all: ReadonlyMap<string, RunFacts>,
): { counted: RunFacts[]; leftOut: LeftOut[] } {
  const [families, trials] = [new Map<string, string>(), new Map<string, string>()];
  const leftOut: LeftOut[] = [];
  const counted = runs
    .toSorted((a, b) => Number(a.fork !== null) - Number(b.fork !== null))
    .filter((run) => {
      const family = originOf(run, all);
      // With no seed, the same settings again are a new trial.
      const trial = seedOf(run) === undefined ? run.id : settingsKey(run, () => true);
      const [relative, twin] = [families.get(family), trials.get(trial)];
      if (relative) leftOut.push({ id: run.id, reason: `a fork that shares its start with ${relative}` });
      else if (twin) leftOut.push({ id: run.id, reason: "the same seed and settings as a run that counts" });
      if (relative ?? twin) return false;
      families.set(family, run.id);
      trials.set(trial, run.id);
      return true;
    });
  return { counted, leftOut };
}

/** Of all its seeds together. A seed of null is drawn anew each time, and so is none. */
export function seedOf(run: RunFacts): string | undefined {
  const seeded = Object.entries(run.settings).some(([key, value]) => isSeed(key) && value !== null);
  return seeded ? settingsKey(run, isSeed) : undefined;
}

export function settingsKey({ settings }: RunFacts, wanted: (key: string) => boolean): string {
  const keys = Object.keys(settings).filter(wanted).sort();
  return JSON.stringify(keys.map((key) => [key, settings[key]]));
}

function originOf(run: RunFacts, all: ReadonlyMap<string, RunFacts>): string {
  // A set, since folders that were renamed can name each other.
  const line = new Set([run.id]);
  for (const id of line) line.add(all.get(id)?.fork?.parent ?? id);
  return [...line].at(-1) ?? run.id;
}
