import { namesText } from "../panes/filter-text.ts";
import type { RunFacts } from "./run-facts.ts";
import { isSeed, keysOf, own, varyingKeys } from "../panes/flat-settings.ts";

/** What else could explain a difference between the groups, or make an interval too narrow. */
export function cautionsOf(groups: RunFacts[][], by: string[], metric: string): string[] {
  const runs = groups.flat();
  const varying = (among: RunFacts[]): string[] =>
    varyingKeys(among.map(({ settings }) => settings)).filter((key) => !by.includes(key) && !isSeed(key));
  const within = [...new Set(groups.flatMap(varying))];
  const between = varying(runs).filter((key) => !within.includes(key));
  const steps = [...new Set(runs.map(({ lastSteps }) => lastSteps[metric] ?? 0))].sort((a, b) => a - b);
  const edited = keysOf(runs.map(({ sources }) => sources)).filter(
    (file) => new Set(runs.flatMap(({ sources }) => own(sources, file) ?? [])).size > 1,
  );
  const forks = runs.filter(({ fork }) => fork !== null).map(({ id }) => id);
  const constant = groups.some(
    (group) => group.length > 1 && new Set(group.map(({ metrics }) => metrics[metric])).size === 1,
  );
  return [
    within.length > 0 &&
      `Runs of one group also differ in ${namesText(within)}. Group by that too, or filter by it.`,
    between.length > 0 && `The groups also differ in ${namesText(between)}, which may be the cause.`,
    steps.length > 1 && `The final values are from different steps, ${steps[0]} to ${steps.at(-1)}.`,
    edited.length > 0 && `The runs had different versions of ${namesText(edited)}.`,
    forks.length > 0 && `Forks count here, and began with their parents' settings: ${namesText(forks)}.`,
    constant && "All runs of a group ended on the same value, so its interval has no width.",
  ].filter((caution) => caution !== false);
}
