import { plainSigns, QUOTED, unquoted } from "../panes/filter-text.ts";
import { InputError } from "../../system/input-error.ts";

/** A word to look for has no key. */
export interface Term {
  key: string | undefined;
  operator: string;
  /** In lower case. */
  text: string;
  quoted: boolean;
}

/** A time of day and a duration's or a size's unit may follow a space. */
const SPACED = String.raw`\d{4}-\d\d-\d\d \d\d?:\S+|[\d.]+ (?:[kmgt]i?b)(?= |$)|(?:[\d.]+ ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?: |$|(?=\d)))+(?<= |$)`;
const TEST = String.raw`(?<key>${QUOTED}|[^\s"<>=!]+)\s*(?<operator>[<>=!]*[<>=])\s*(?<value>${QUOTED}|${SPACED}|\S*)`;
const FLAG = String.raw`--(?<flag>\S+)(?:\s+(?!--|\S+\s*[<>=!])(?<given>${QUOTED}|\S+))?`;
const TERM = new RegExp(`${TEST}|${FLAG}|${QUOTED}|\\S+`, "gi");
const OPERATORS = ["<", "<=", ">", ">=", "=", "==", "!="];

export function termsOf(filter: string): Term[] {
  return [...plainSigns(filter).matchAll(TERM)].flatMap(({ 0: whole, groups = {} }) => {
    const { key, operator = "", value = "", flag, given } = groups;
    if (flag !== undefined) {
      const negated = given === undefined && flag.startsWith("no-");
      return term(negated ? flag.slice(3) : flag, "=", given ?? String(!negated));
    }
    if (key !== undefined) {
      if (!OPERATORS.includes(operator))
        throw new InputError(`"${whole}" has no test that a filter knows. Use <, <=, >, >=, = or !=.`);
      if (value === "") throw new InputError(`${key} ${operator} needs a value after it.`);
      return term(unquoted(key).replace(/^--/, ""), operator, value);
    }
    if (/^(and|&&?|,)$/i.test(whole)) return [];
    if (/^(or|not|\|\|?)$/i.test(whole))
      throw new InputError(`A filter has no "${whole}". Write policy=a,b for either, and policy!=a for not.`);
    if (/^[<>=]|^!=/.test(whole))
      throw new InputError(`"${whole}" needs a name before it. A range is two tests: loss>0 loss<1.`);
    return term(undefined, "", whole);
  });
}

function term(key: string | undefined, operator: string, typed: string): Term {
  const text = unquoted(typed);
  const quoted = text !== typed;
  if (!quoted && text.startsWith('"')) throw new InputError(`The quote in ${typed} is never closed.`);
  return { key, operator, text: (quoted ? text : text.trim().replace(/,$/, "")).toLowerCase(), quoted };
}
