import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { CAMPAIGN, FACTS, metricColumn, settingColumn, type Value } from "./columns.ts";

const TERM = /(?:("[^"]*"|[^\s"<>=!]+)\s*(<=|>=|!=|==?|<|>)\s*)?("[^"]*"|\S+)/g;

const ORDERS: Record<string, (a: number, b: number) => boolean> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** All terms must hold. A term is a word to look for, or a test of a setting or metric such as `loss < 0.5`. */
export function filterRuns(
  runs: RunTableRow[],
  text: string,
): { runs: RunTableRow[]; problem: string | null } {
  let kept = runs;
  for (const [, quotedKey, operator = "", quoted = ""] of text.matchAll(TERM)) {
    const word = unquoted(quoted).toLowerCase();
    if (quotedKey === undefined) {
      kept = kept.filter((run) => wordsOf(run).includes(word));
      continue;
    }
    const key = unquoted(quotedKey);
    const column = [
      settingColumn(key),
      metricColumn(key),
      ...[...FACTS, CAMPAIGN].filter(({ name }) => name === key),
    ].find(({ value }) => runs.some((run) => value(run) !== undefined));
    const order = ORDERS[operator];
    if (!column) return { runs: [], problem: `No run has a setting or a metric named "${key}".` };
    if (order && Number.isNaN(Number(word)))
      return {
        runs: [],
        problem: `${key} ${operator} needs a number, such as 12 or 0.5, and got "${word}".`,
      };
    const equal = (value: Value): boolean => value === Number(word) || String(value).toLowerCase() === word;
    kept = kept.filter((run) => {
      const value = column.value(run);
      return order
        ? typeof value === "number" && order(value, Number(word))
        : equal(value) === (operator !== "!=");
    });
  }
  return { runs: kept, problem: null };
}

function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/s, "$1");
}

function wordsOf({ id, campaign, status, labels, settings }: RunTableRow): string {
  return [id, campaign, status, labels.name, labels.note, ...labels.tags, ...Object.values(settings)]
    .join("\n")
    .toLowerCase();
}
