import { namesText, ORDERS } from "../panes/filter-text.ts";
import { InputError } from "../../system/input-error.ts";
import { parseSize } from "../../system/size-text.ts";
import { termsOf, type Term as TypedTerm } from "./filter-terms.ts";
import { parseDuration, parsePeriod } from "./filter-times.ts";
import type { RunFacts } from "./run-facts.ts";
import { keysOf, namesLike, own, type SettingValue } from "../panes/flat-settings.ts";

type Term = TypedTerm & { strict: boolean };
type Test = (run: RunFacts) => boolean;
/** A run has several tags, and may lack a setting. */
type Values = (run: RunFacts) => (SettingValue | undefined)[];

const STATUSES = ["running", "paused", "done", "failed", "cancelled", "interrupted", "unreadable"];

const FACTS: Record<string, (term: Term) => Test> = {
  id: (term) => textTest(term, ({ id }) => [id]),
  run: (term) => textTest(term, ({ id, labels }) => [id, labels.name]),
  name: (term) => textTest(term, ({ labels }) => [labels.name]),
  tag: (term) => textTest(term, ({ labels }) => labels.tags),
  tags: (term) => textTest(term, ({ labels }) => labels.tags),
  note: (term) => textTest(term, ({ labels }) => [labels.note]),
  campaign: (term) => textTest(term, ({ campaign }) => [campaign]),
  parent: (term) => textTest(term, ({ fork }) => [fork?.parent]),
  status: statusTest,
  started: (term) => dateTest(term, ({ started }) => started),
  finished: (term) => dateTest(term, ({ finished }) => finished),
  duration: durationTest,
  size: sizeTest,
};

/**
 * Keeps the runs that pass every term: see docs/comparing-runs.md. A filter that cannot be meant throws.
 * A run that lacks what a term tests passes `!=`, but not `strictly`.
 */
export function filterRuns<Run extends RunFacts>(runs: Run[], filter: string, strictly?: "strictly"): Run[] {
  const terms = termsOf(filter).map((term) => ({ ...term, strict: strictly !== undefined }));
  // `tag!=keep` must spare a run with that tag, also where a campaign has a setting called `tag`.
  const ofLabels = terms.flatMap((term) =>
    term.strict && term.operator === "!=" && /^(tags?|name|note)$/i.test(term.key ?? "")
      ? { ...term, key: `run.${term.key}` }
      : [],
  );
  const tests = [...terms, ...ofLabels].map((term) => testOf(term, runs));
  return runs.filter((run) => tests.every((test) => test(run)));
}

function testOf(term: Term, runs: RunFacts[]): Test {
  const { key, text } = term;
  if (key === undefined) return (run) => wordsOf(run).includes(text);
  const named = (part: "settings" | "metrics", name: string): Test | undefined => {
    const names = namesLike(name, keysOf(runs.map((run) => run[part])));
    if (names.length === 0) return undefined;
    const values: Values = (run) => names.map((one) => own<SettingValue>(run[part], one));
    const test = valueTest(term, values);
    if (term.strict && term.operator === "!=") return test;
    // One campaign's setting must not hide the tags of another's runs.
    const label = /^(tags?|name|note)$/.test(key) && !ORDERS.has(term.operator) && FACTS[key]?.(term);
    return label ? (run) => (values(run).every((value) => value === undefined) ? label : test)(run) : test;
  };
  const [, kind, name = ""] = /^(setting|metric|run)\.(.+)$/s.exec(key) ?? [];
  // A campaign's own names come first, so that it may have a setting called `tag` or `duration`.
  const test =
    named("settings", key) ??
    named("metrics", key) ??
    (kind === "setting" || kind === "metric"
      ? named(`${kind}s`, name)
      : own(FACTS, (kind ? name : key).toLowerCase())?.(term));
  if (test || runs.length === 0) return test ?? (() => false);
  const known = keysOf(runs.flatMap(({ settings, metrics }) => [settings, metrics]));
  const hint = known.length > 0 ? ` They have ${namesText(known)}.` : "";
  throw new InputError(`No run has a setting or a metric named "${key}".${hint}`);
}

function valueTest(term: Term, values: Values): Test {
  const { key = "", operator, text } = term;
  const order = ORDERS.get(operator);
  const wanted = numberOf(text);
  const hint = own(FACTS, key) ? ` For the run's own ${key}, write run.${key}.` : "";
  if (!order) return equalityTest(term, values);
  if (Number.isNaN(wanted))
    throw new InputError(`${key} ${operator} needs a number, such as 12 or 0.5, and got "${text}".${hint}`);
  return (run) => values(run).some((value) => order(numberOf(value), wanted));
}

function textTest(term: Term, values: Values): Test {
  if (ORDERS.has(term.operator)) throw new InputError(`${term.key} is text. Test it with = or !=.`);
  // An id such as 1e10 is no number.
  return equalityTest(term, values, () => NaN);
}

function equalityTest(term: Term, values: Values, asNumber = numberOf): Test {
  const choices = [term.text, ...choicesOf(term)];
  const equals = (value: SettingValue | undefined, choice: string): boolean =>
    value !== undefined &&
    (String(value).toLowerCase() === choice ||
      asNumber(value) === asNumber(choice) ||
      (value === null && choice === "none") ||
      (/^[[{]/.test(choice) && String(value).toLowerCase() === choice.replace(/([,:]) /g, "$1")));
  return (run) => {
    const found = values(run);
    // A run with no tags has an empty list, and lacks nothing.
    if (term.strict && found.length > 0 && found.every((value) => value === undefined)) return false;
    return (
      found.some((value) => choices.some((choice) => equals(value, choice))) === (term.operator !== "!=")
    );
  };
}

function choicesOf({ key, text, quoted }: Term): string[] {
  if (!quoted && /^\[[^\]]*$/.test(text))
    throw new InputError(`A list with spaces goes in quotes: ${key}="[1, 2]".`);
  return quoted || /^[[{]/.test(text) ? [text] : text.split(",").filter(Boolean);
}

function statusTest(term: Term): Test {
  const unknown = choicesOf(term).find((choice) => !STATUSES.includes(choice));
  if (unknown !== undefined)
    throw new InputError(`No status is called "${unknown}". They are ${STATUSES.join(", ")}.`);
  return textTest(term, ({ status }) => [status]);
}

function dateTest({ key, operator, text, strict }: Term, time: (run: RunFacts) => number | null): Test {
  const [from, until] = parsePeriod(text) ?? [];
  if (from === undefined || until === undefined) {
    throw new InputError(
      `${key} ${operator} needs a date, year first, such as 2026-03-14, 2026-03-14T09:30 or today, and got "${text}".`,
    );
  }
  return (run) => {
    const at = time(run);
    if (at === null) return operator === "!=" && !strict;
    const side = at < from ? -1 : Number(at >= until);
    return ORDERS.get(operator)?.(side, 0) ?? (side === 0) === (operator !== "!=");
  };
}

function durationTest({ key, operator, text }: Term): Test {
  const [order, ms] = [ORDERS.get(operator), parseDuration(text)];
  if (Number.isFinite(numberOf(text)))
    throw new InputError(
      `${key} ${operator} ${text} needs a unit: ${text}ms, ${text}s, ${text}min, ${text}h or ${text}d.`,
    );
  if (Number.isNaN(ms))
    throw new InputError(`${key} ${operator} needs a time, such as 90s, 5min or 1h30min, and got "${text}".`);
  if (!order) throw new InputError(`No two durations are the same. Test ${key} with < or >.`);
  return ({ started, finished }) => started !== null && finished !== null && order(finished - started, ms);
}

function sizeTest({ key, operator, text }: Term): Test {
  const [order, bytes] = [ORDERS.get(operator), parseSize(text)];
  if (Number.isNaN(bytes))
    throw new InputError(
      `${key} ${operator} needs a size with its unit, such as 500MB or 1.5GB, and got "${text}".`,
    );
  if (!order) throw new InputError(`Sizes are shown rounded. Test ${key} with < or >.`);
  return ({ size }) => size !== null && order(size, bytes);
}

function numberOf(value: SettingValue | undefined): number {
  if (typeof value === "number") return value;
  if (typeof value !== "string" || value.trim() === "") return NaN;
  return Number(value.replace(/^−/, "-").replace(/inf(inity)?$/i, "Infinity"));
}

function wordsOf({ id, campaign, status, labels, settings }: RunFacts): string {
  return [id, campaign, status, labels.name, labels.note, ...labels.tags, ...Object.values(settings)]
    .join("\n")
    .toLowerCase();
}
