import type { SettingField } from "../../../engine/host/protocol.ts";

type Typed = Record<string, string>;

export const MAX_RUNS = 10_000;

/** The values in a list such as `2, 4, 8`. Values that hold commas themselves are given as JSON. */
export function valuesIn(text: string, { type }: Pick<SettingField, "type">): string[] {
  const quoted = text.trimStart().startsWith('"');
  if (type === "json" || quoted) {
    try {
      const values = JSON.parse(`[${text}]`) as unknown[];
      return values.map((value) =>
        type !== "json" && typeof value === "string" ? value : JSON.stringify(value),
      );
    } catch {
      // The host says what is wrong with it.
      return [text];
    }
  }
  return text
    .split(",")
    .map((value) => value.trim())
    .filter(Boolean);
}

/** The last list varies fastest. */
export function combinations(base: Typed, lists: [key: string, values: string[]][]): Typed[] {
  return lists.reduce(
    (runs, [key, values]) => runs.flatMap((run) => values.map((value) => ({ ...run, [key]: value }))),
    [base],
  );
}
