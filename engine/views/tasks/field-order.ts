import { numberIn, textOf } from "./cells.ts";
import { cellAt, type FieldRow } from "./field-index.ts";

const DIGITS = 20;

/** Sorts as people do, with `Cu2` before `Cu10`. A collator would take seconds over many rows. */
export function textKey(text: string): string {
  return `${text.toLowerCase().replaceAll(/\d+/g, (digits) => digits.padStart(DIGITS, "0"))}\0${text}`;
}

export function compareKeys<Key extends number | string>(a: Key, b: Key): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Whichever way it goes: numbers, then text, NaN, null, and last the rows that lack the field. */
export function sortRows(rows: FieldRow[], path: string, descending: boolean): FieldRow[] {
  const keyed = rows.map((row): { row: FieldRow; group: number; key: number | string } => {
    const cell = cellAt(row, path);
    if (cell === undefined || cell === null) return { row, group: cell === null ? 3 : 4, key: 0 };
    const number = numberIn(cell);
    if (number === undefined) return { row, group: 1, key: textKey(textOf(cell)) };
    return Number.isNaN(number) ? { row, group: 2, key: 0 } : { row, group: 0, key: number };
  });
  const sign = descending ? -1 : 1;
  return keyed.sort((a, b) => a.group - b.group || sign * compareKeys(a.key, b.key)).map(({ row }) => row);
}
