import { InputError } from "../../system/input-error.ts";
import { cautionsOf } from "./cautions.ts";
import { independent, unfit, type LeftOut } from "./counted-runs.ts";
import { namesText } from "../panes/filter-text.ts";
import type { RunFacts } from "./run-facts.ts";
import { keysOf, namesLike, own, settingAt, varyingKeys, type SettingValue } from "../panes/flat-settings.ts";
import { shortSettings } from "../panes/short-settings.ts";
import { meanOf, type Estimate } from "./statistics.ts";

export interface Group extends Estimate {
  /** One for each setting of `by`, whole. */
  values: SettingValue[];
  label: string;
  /** Those that count. */
  runs: RunFacts[];
}

export interface Grouping {
  /** As the runs spell them. */
  by: string[];
  metric: string;
  /** In the order of their values. One whose runs were all left out is still there. */
  groups: Group[];
  leftOut: LeftOut[];
  cautions: string[];
  /** Those that have these settings and this metric. Only the first, which ran last, is grouped. */
  campaigns: string[];
}

const collator = new Intl.Collator("en", { numeric: true });

/** `runs` are newest first, and `all` are those before the filter. With no setting, they are one group. */
export function groupRuns(
  runs: RunFacts[],
  all: RunFacts[],
  typedBy: string[],
  typedMetric: string,
): Grouping {
  const settingNames = [...keysOf(runs.map(({ settings }) => settings)), "campaign"];
  const by = [...new Set(typedBy.flatMap((typed) => settingsNamed(typed, settingNames, runs)))];
  const metric = nameAmong(typedMetric, keysOf(runs.map(({ metrics }) => metrics)), "metric");
  const valueOf = (run: RunFacts, key: string): SettingValue | undefined =>
    key === "campaign" && !Object.hasOwn(run.settings, key) ? run.campaign : settingAt(run.settings, key);
  const lacking = (run: RunFacts): string | undefined => by.find((key) => valueOf(run, key) === undefined);
  const able = runs.filter((run) => !lacking(run) && own(run.metrics, metric) !== undefined);
  const mixes = by.includes("campaign") && !able.some((run) => Object.hasOwn(run.settings, "campaign"));
  const campaigns = mixes ? [] : [...new Set(able.flatMap(({ campaign }) => campaign ?? []))];

  const leftOut: LeftOut[] = [];
  const members = new Map<string, RunFacts[]>();
  for (const run of runs) {
    const foreign = run.campaign !== null && run.campaign !== (campaigns[0] ?? run.campaign);
    const unplaced = foreign
      ? `of the campaign ${run.campaign}`
      : run.status === "unreadable" || run.status === "reading"
        ? run.status
        : lacking(run) && `no setting ${lacking(run)}`;
    const reason = unplaced ?? unfit(run, metric);
    if (reason) leftOut.push({ id: run.id, reason });
    if (unplaced) continue;
    const key = JSON.stringify(by.map((name) => valueOf(run, name)));
    if (!members.has(key)) members.set(key, []);
    if (!reason) members.get(key)?.push(run);
  }

  const byId = new Map(all.map((run) => [run.id, run]));
  const values = [...members.keys()].map((key) => JSON.parse(key) as SettingValue[]).sort(inOrder);
  const labels = labelsOf(by, values);
  const groups = values.map((ofGroup, index): Group => {
    const { counted, leftOut: repeats } = independent(members.get(JSON.stringify(ofGroup)) ?? [], byId);
    leftOut.push(...repeats);
    const finals = counted.map((run) => Number(run.metrics[metric]));
    return { values: ofGroup, label: labels[index] ?? "", runs: counted, ...meanOf(finals) };
  });
  const counted = groups.map((group) => group.runs);
  return { by, metric, groups, leftOut, cautions: cautionsOf(counted, by, metric), campaigns };
}

/** A nested setting stands for those of its parts that vary. */
function settingsNamed(typed: string, names: string[], runs: RunFacts[]): string[] {
  const depth = typed.split(".").length;
  const parts = names.filter((name) => namesLike(typed, [name.split(".", depth).join(".")]).length > 0);
  if (parts.every((name) => name.split(".").length === depth)) return [nameAmong(typed, names, "setting")];
  const varying = varyingKeys(runs.map(({ settings }) => settings)).filter((key) => parts.includes(key));
  return varying.length > 0 ? varying : parts;
}

function nameAmong(typed: string, names: string[], kind: string): string {
  const [name] = [typed, typed.replace(`${kind}.`, "")].flatMap((spelled) => namesLike(spelled, names));
  if (name !== undefined) return name;
  const known = names.length > 0 ? `They have ${namesText(names)}.` : "They have none.";
  throw new InputError(`None of these runs has a ${kind} named "${typed}". ${known}`);
}

function labelsOf(by: string[], values: SettingValue[][]): string[] {
  const settings = values.map((row) => Object.fromEntries(by.map((key, at) => [key, row[at] ?? null])));
  const written = (brief: boolean): string[] =>
    shortSettings(settings).map((short) => {
      const shown = by.filter((key) => !brief || short[key] !== null || !key.includes("."));
      const parts = (shown.length > 0 ? shown : by).map((key) => labelPart(key, short[key] ?? null, brief));
      return parts.join(" · ") || "all runs";
    });
  const brief = written(true);
  return new Set(brief).size === brief.length ? brief : written(false);
}

/** A word speaks for itself. A number needs its setting's name, and text that reads as one needs quotes. */
function labelPart(key: string, value: SettingValue, brief: boolean): string {
  const text = typeof value === "string" ? value : "";
  if (brief && /^(?!(true|false|null)$)[\p{L}…]/u.test(text)) return text;
  return `${key}=${/^[[{]/.test(text) ? text : JSON.stringify(value)}`;
}

function inOrder(left: SettingValue[], right: SettingValue[]): number {
  for (const [index, a] of left.entries()) {
    const b = right[index];
    const order = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`);
    if (order !== 0) return order;
  }
  return 0;
}
