import { InputError } from "../system/input-error.ts";
import { csvText } from "../views/csv/csv-text.ts";
import { differenceOf } from "../views/run-table/difference.ts";
import { namesText } from "../views/panes/filter-text.ts";
import { byReason, estimateWriter, methodText, unpairedText } from "../views/run-table/group-text.ts";
import { groupRuns, type Grouping } from "../views/run-table/groups.ts";
import type { RunFacts } from "../views/run-table/run-facts.ts";
import { comparedKeys, keysOf, namesLike, rootOf } from "../views/panes/flat-settings.ts";
import { print, printCsv, printJson, say, table } from "./terminal.ts";

/** More groups are each held against the first alone. */
const MAX_GROUPS_IN_PAIRS = 4;
const MAX_SWEEP_METRICS = 3;

export function printGroups(
  runs: RunFacts[],
  all: RunFacts[],
  groupBy: string[],
  { metric, json, csv }: { metric?: string; json?: boolean; csv?: boolean },
): void {
  const typed = groupBy.flatMap((names) => names.split(",").map((name) => name.trim()));
  if (runs.length === 0)
    return json ? printJson([]) : printCsv(csvText([[...typed, "n", "mean", "low", "high"]]));
  const grouping = groupRuns(runs, all, typed, metric ?? onlyMetric(runs));
  const { by, groups, campaigns } = grouping;
  if (campaigns.length > 1) {
    throw new InputError(
      `These runs are of several campaigns: ${namesText(campaigns)}. Choose one with --where campaign=NAME, or add --group-by campaign.`,
    );
  }
  if (json) {
    printJson(
      groups.map(({ values, runs: { length }, mean, low, high }) => ({
        value: by.length === 1 ? values[0] : Object.fromEntries(by.map((key, at) => [key, values[at]])),
        n: length,
        mean,
        low,
        high,
      })),
    );
  } else if (csv) {
    const lines = groups.map(({ values, runs: { length }, mean, low, high }) => [
      ...values,
      length,
      mean,
      low,
      high,
    ]);
    printCsv(csvText([[...by, "n", "mean", "low", "high"], ...lines]));
  } else {
    print(groupsText(grouping));
  }
  notesOf(grouping).forEach(say);
}

/** What a sweep ends with. Like its progress it goes to stderr, since stdout holds the runs' results. */
export function saySweepGroups(runs: RunFacts[], swept: string[], tag: string): void {
  const by = comparedKeys(runs.map(({ settings }) => settings)).filter(
    (key) => namesLike(rootOf(key), swept).length > 0,
  );
  const metrics = keysOf(runs.map((run) => run.metrics));
  const groupings = metrics.slice(0, MAX_SWEEP_METRICS).map((metric) => groupRuns(runs, runs, by, metric));
  const more = metrics.slice(MAX_SWEEP_METRICS);
  say(`\nThe sweep's runs have the tag ${tag}. List them with: flowscope runs --where ${tag}`);
  if (metrics.length === 0) say("They recorded no metric to compare them by.");
  if (more.length > 0) say(`With --group-by SETTING --metric NAME, that also compares ${namesText(more)}.`);
  for (const grouping of groupings) say(`\n${groupsText(grouping)}`);
  new Set(groupings.flatMap(notesOf)).forEach((note) => say(note));
}

function onlyMetric(runs: RunFacts[]): string {
  const [only, ...others] = keysOf(runs.map(({ metrics }) => metrics));
  if (only === undefined) throw new InputError("These runs recorded no metric to compare groups by.");
  if (others.length === 0) return only;
  throw new InputError(`--group-by needs --metric NAME. These runs have ${namesText([only, ...others])}.`);
}

function groupsText({ by, metric, groups }: Grouping): string {
  const writeMean = estimateWriter(groups);
  const means = groups.map((group) => {
    const { mean, interval } = writeMean(group);
    return [group.label, String(group.runs.length), mean, interval];
  });
  const sizeable = groups.filter(({ runs }) => runs.length > 1);
  const pairs = sizeable
    .slice(0, sizeable.length > MAX_GROUPS_IN_PAIRS ? 1 : undefined)
    .flatMap((b, index) =>
      sizeable.slice(index + 1).map((a) => ({ a, b, found: differenceOf(a.runs, b.runs, metric, by) })),
    );
  const writeDifference = estimateWriter(pairs.map(({ found }) => found));
  const differences = pairs.map(({ a, b, found }) => {
    const { mean, interval } = writeDifference(found);
    return [a.label, b.label, mean, interval, methodText(found), found.side ?? "cannot be told apart"];
  });
  return [
    `Final ${metric}${by.length > 0 ? `, by ${by.join(" and ")}` : ""}:`,
    table([["GROUP", "N", "MEAN", "95% INTERVAL"], ...means]),
    ...(pairs.length > 0
      ? ["", table([["GROUP", "AGAINST", "DIFFERENCE", "95% INTERVAL", "METHOD", "FINDING"], ...differences])]
      : []),
    ...unpairedText(pairs.map(({ found }) => found)),
  ].join("\n");
}

function notesOf({ leftOut, cautions }: Grouping): string[] {
  return [
    ...byReason(leftOut).map(({ reason, ids }) => `Left out ${ids.length} (${reason}): ${namesText(ids)}`),
    ...cautions,
  ];
}
