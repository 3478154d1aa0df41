/** A number stays a number in the spreadsheet, a string stays text, and null is an empty cell. */
export type Cell = string | number | boolean | null;

/** What a spreadsheet would take for a formula, also behind blanks, and in the full-width forms. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;

/** The byte order mark tells Excel that the file is UTF-8. */
export function csvText(rows: Iterable<readonly Cell[]>): string {
  return `\uFEFF${Array.from(rows, (row) => `${row.map(cellText).join(",")}\r\n`).join("")}`;
}

function cellText(cell: Cell): string {
  if (cell === null) return "";
  // `-Infinity` starts like a formula, so it goes the way of text.
  if (typeof cell === "boolean" || Number.isFinite(cell)) return String(cell);
  const text = String(cell);
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
