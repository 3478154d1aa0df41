// Limits as users write them: in a campaign, after `--limit`, and in the window.
import { checkOptions, type Rule } from "../flow/task-options.ts";
import {
  LIMIT_NAMES,
  type LimitChanges,
  type LimitName,
  type Limits,
} from "../store/journal/budget-records.ts";
import { InputError } from "../system/input-error.ts";

/** By the limit's name, as they were typed. */
export type TypedLimits = Record<string, string>;

const WHOLE: Rule = ["a whole number from 0", (value) => Number.isSafeInteger(value) && Number(value) >= 0];
const AMOUNT: Rule = ["a number from 0", (value) => Number.isFinite(value) && Number(value) >= 0];
const RULES: Record<LimitName, Rule> = { tokens: WHOLE, cost: AMOUNT, coreHours: AMOUNT, tasks: WHOLE };
const EXAMPLES = { tokens: "500000 or 5e5", cost: "2.50, in US dollars", coreHours: "0.5", tasks: "200" };
const DECIMAL = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function checkLimits(limits: Limits): void {
  checkOptions("campaign()'s limits", limits, RULES);
}

export function flagName(name: LimitName): string {
  return name === "coreHours" ? "core-hours" : name;
}

export function parseLimits(typed: TypedLimits): LimitChanges {
  return Object.fromEntries(Object.entries(typed).map(([name, text]) => parseLimit(name, text)));
}

/** The values of `--limit`. Of two for one name, the later holds. */
export function parseLimitFlags(pairs: string[]): LimitChanges {
  const entries = pairs
    .flatMap((typed) => typed.split(/,(?=[^,]*=)/))
    .map((pair) => {
      const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined)
        throw new InputError(`--limit needs NAME=N, such as tasks=200, and got "${pair}".`);
      return parseLimit(name, text);
    });
  return Object.fromEntries(entries);
}

/** The campaign's limits, under those that the user has given. */
export function limitsInForce(declared: Limits, given: LimitChanges): Limits {
  const entries = Object.entries({ ...declared, ...given });
  return Object.fromEntries(entries.filter(([, value]) => typeof value === "number"));
}

function parseLimit(typedName: string, typed: string): [LimitName, number | null] {
  const letters = typedName.replaceAll(/[\s_-]/g, "").toLowerCase();
  const name = LIMIT_NAMES.find((one) => one.toLowerCase() === letters);
  if (!name)
    throw new InputError(
      `There is no limit "${typedName}". The limits are tokens, cost, core-hours and tasks.`,
    );
  const text = typed.trim();
  if (/^none$/i.test(text)) return [name, null];
  const [wanted, holds] = RULES[name];
  if (DECIMAL.test(text) && holds(Number(text))) return [name, Number(text)];
  throw new InputError(
    `The limit on ${flagName(name)} needs ${wanted} with no unit or comma, such as ${EXAMPLES[name]}, and got "${typed}". "none" lifts it.`,
  );
}
