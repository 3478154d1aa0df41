// What the filters of the run table and of the task table have in common.

export const QUOTED = `"[^"]*"|'[^']*'`;

export const ORDERS = new Map<string, (a: number | string, b: number | string) => boolean>([
  ["<", (a, b) => a < b],
  ["<=", (a, b) => a <= b],
  [">", (a, b) => a > b],
  [">=", (a, b) => a >= b],
]);

const MAX_NAMES_LISTED = 20;
const SIGNS: Record<string, string> = { "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "“": '"', "”": '"' };
const QUOTED_OR_SIGN = new RegExp(
  `${QUOTED}|["“”]([^"“”]*)["“”]|‘([^’]*)’|[${Object.keys(SIGNS).join("")}]`,
  "g",
);

/** Gives plain quotes and signs for those of a paper or a word processor. What is in quotes stays as it is. */
export function plainSigns(filter: string): string {
  return filter.replace(QUOTED_OR_SIGN, (found, double?: string, single?: string) => {
    if (double !== undefined) return `"${double}"`;
    return single === undefined ? (SIGNS[found] ?? found) : `'${single}'`;
  });
}

export function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/s, "$2");
}

export function namesText(names: string[]): string {
  return names.slice(0, MAX_NAMES_LISTED).join(", ") + (names.length > MAX_NAMES_LISTED ? ", …" : "");
}
