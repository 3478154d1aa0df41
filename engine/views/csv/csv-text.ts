import { InputError } from "../../system/input-error.ts";

/** A number stays a number in the spreadsheet, a string stays text, and null is an empty cell. */
export type Cell = string | number | boolean | null;

/** A `numeral` is a number with digits that a `number` would lose. */
export type ExactCell = Cell | { numeral: string };

/** Characters. A string cannot be much longer. */
const MAX_TEXT = 300e6;
const DIGITS = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;

/** What a spreadsheet would take for a formula, also behind blanks, and in the full-width forms. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;

export function csvText(rows: Iterable<readonly Cell[]>): string {
  return [...csvLines(rows)].join("");
}

export function* csvLines(rows: Iterable<readonly ExactCell[]>): Generator<string> {
  // The byte order mark tells Excel that the file is UTF-8.
  yield "\uFEFF";
  for (const row of rows) yield `${row.map(cellText).join(",")}\r\n`;
}

/** For the window, which takes a file as one string. */
export function wholeText(lines: Iterable<string>): string {
  let text = "";
  for (const line of lines) {
    text += line;
    if (text.length > MAX_TEXT)
      throw new InputError(
        "The file would take more than 300 MB. Write it from a terminal, with flowscope export.",
      );
  }
  return text;
}

function cellText(cell: ExactCell): string {
  if (cell === null) return "";
  if (typeof cell === "object") return DIGITS.test(cell.numeral) ? cell.numeral : cellText(cell.numeral);
  // `-Infinity` starts like a formula, so it goes the way of text.
  if (typeof cell === "boolean" || Number.isFinite(cell)) return String(cell);
  const text = String(cell);
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
