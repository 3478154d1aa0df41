import Papa from "papaparse";
import type { TableValue } from "../../../../engine/host/protocol.ts";
import { formatCount } from "../../../kit/format.ts";
import type { Column, Table } from "../../table/table.ts";
import { FormatError, quoted } from "./format-error.ts";
import { lineAt } from "./text.ts";

/** Commas come after those between which they may be decimal signs. */
const DELIMITERS = ["\t", ";", ",", "|"];
const SAMPLED_ROWS = 20;
const SAMPLED_VALUES = 1000;
const SAMPLED_CHARACTERS = 1_000_000;
const MISSING = /^(|na|n\/a|#n\/a|null|none)$/i;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** Thousands set apart, where a decimal sign follows to tell them from one. */
const GROUPED = { point: /^[-+]?\d{1,3}(,\d{3})+\.\d+$/, comma: /^[-+]?\d{1,3}([.\s]\d{3})+,\d+$/ };
const MAX_TITLE_ROWS = 5;
/** Blank lines and comments before the table, and Excel's hint at the delimiter. */
const PREAMBLE = /^(?:(?:#.*|sep=.|[ \t,;]*)\n)*/;

export interface ParsedTable {
  table: Table;
  notes: string[];
}

/** Cells are shown as the file spells them. Their numbers serve to sort and to plot. */
export function parseCsv(text: string): ParsedTable {
  const preamble = PREAMBLE.exec(text)?.[0] ?? "";
  const delimiter = delimiterOf(text.slice(preamble.length, preamble.length + SAMPLED_CHARACTERS));
  const { rows, offsets, comments } = rowsOf(text, preamble.length, delimiter);
  const hasDecimalComma =
    delimiter === ";" && rows.some((row) => row.some((cell) => /^-?\d[\d.\s]*,\d+$/.test(cell.trim())));
  const read = (cell = ""): TableValue => valueOf(cell.trim(), hasDecimalComma);
  const isNumber = (cell: string): boolean => typeof read(cell) === "number";
  const titles = rows.splice(0, titleCount(rows, isNumber)).map(([title = ""]) => quoted(title));
  const [first] = rows;
  if (!first) throw new FormatError("The file has no rows.");
  const leading = preamble.match(/^#.*/gm) ?? [];
  // numpy's savetxt writes its header as a comment.
  const commented = split(leading.at(-1)?.replace(/^#+\s*/, "") ?? "", delimiter)[0];
  const isCommented = commented?.length === first.length && first.some(isNumber);
  const isHeaded = !isCommented && !first.every(isNumber);
  const header = isCommented
    ? commented
    : isHeaded
      ? first
      : first.map((_, column) => `column ${column + 1}`);
  // R leaves out the heading of its rows' names.
  const isShort =
    isHeaded &&
    rows.length > 1 &&
    rows.every((row, n) => n === 0 || (row.length === header.length + 1 && row.at(-1)));
  const labels = isShort ? ["", ...header] : header;
  const long = rows.findIndex((row) => row.length > labels.length && row.slice(labels.length).some(Boolean));
  if (long >= 0) {
    const [line, headerLine] = [long, 0].map((row) => lineAt(text, offsets[titles.length + row] ?? 0));
    throw new FormatError(
      `Line ${line} has ${rows[long]?.length} fields, but line ${headerLine} has ${labels.length}.`,
    );
  }
  const body = isHeaded ? rows.slice(1) : rows;
  const short = body.filter((row) => row.length < labels.length).length;
  const skipped = leading.length + comments - Number(isCommented);
  const notes = [
    titles.length > 0 && `Above the header: ${titles.join(", ")}.`,
    skipped > 0 && `${formatCount(skipped, "comment line")} left out.`,
    short > 0 && `${formatCount(short, "row")} with too few fields.`,
    isShort && "The header is one field short, so the first column is taken as the rows' names.",
    hasDecimalComma && "Commas in numbers are read as decimal signs.",
  ].filter((note) => note !== false);
  // A delimiter at the end of each line adds no column.
  const used = labels.findLastIndex(
    (label, column) => label.trim() || body.some((row) => row[column]?.trim()),
  );
  const columns = labels
    .slice(0, used + 1)
    .map((label, column) => columnOf(label.trim(), body.length, (row) => body[row]?.[column] ?? "", read));
  return { table: { columns, rowCount: body.length, firstRow: 1 }, notes };
}

/** A spreadsheet's title has only its first cell filled. A header follows, and then numbers. */
function titleCount(rows: string[][], isNumber: (cell: string) => boolean): number {
  const count = rows.findIndex(([head = "", ...rest]) => isNumber(head) || rest.some((cell) => cell.trim()));
  if (count < 1 || count > MAX_TITLE_ROWS || rows[count]?.some(isNumber)) return 0;
  return rows.slice(count + 1, count + SAMPLED_ROWS).some((row) => row.some(isNumber)) ? count : 0;
}

function split(text: string, delimiter: string, preview = 0): string[][] {
  const { data } = Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    preview,
    comments: "# ",
    skipEmptyLines: "greedy",
  });
  return delimiter === " " ? data.map((row) => row.filter(Boolean)) : data;
}

/** The first that gives every sampled row the same several fields, or else that splits the first row most. */
function delimiterOf(sample: string): string {
  const candidates = DELIMITERS.map((delimiter) => {
    const widths = split(sample, delimiter, SAMPLED_ROWS).map((row) => row.length);
    return { delimiter, width: widths[0] ?? 0, isEven: new Set(widths).size === 1 };
  }).filter(({ width }) => width > 1);
  const best = candidates.find(({ isEven }) => isEven) ?? candidates.sort((a, b) => b.width - a.width)[0];
  if (best) return best.delimiter;
  // Spaces are savetxt's default.
  const rows = split(sample, " ", SAMPLED_ROWS);
  const areNumbers = rows
    .slice(1)
    .every((row) => row.every((cell) => typeof valueOf(cell, false) === "number"));
  return areNumbers && (rows.at(-1)?.length ?? 0) > 1 ? " " : ",";
}

/** With each row's offset in the text. */
function rowsOf(
  text: string,
  start: number,
  delimiter: string,
): { rows: string[][]; offsets: number[]; comments: number } {
  const found = { rows: [] as string[][], offsets: [] as number[], comments: 0 };
  let offset = start;
  Papa.parse<string[]>(text.slice(start), {
    delimiter,
    newline: "\n",
    step({ data, errors, meta }) {
      const at = offset;
      offset = start + meta.cursor;
      if (errors.length > 0)
        throw new FormatError(`A quoted field on line ${lineAt(text, at)} is not closed where it should be.`);
      // A row may begin with a colour, such as #ff0000.
      if (text.startsWith("# ", at) || (text[at] === "#" && data.length < (found.rows[0]?.length ?? 0)))
        found.comments++;
      else if (data.some((cell) => cell.trim())) {
        found.rows.push(delimiter === " " ? data.filter(Boolean) : data);
        found.offsets.push(at);
      }
    },
  });
  return found;
}

function valueOf(cell: string, hasDecimalComma: boolean): TableValue {
  const signed = cell.replace("−", "-");
  const grouped = GROUPED[hasDecimalComma ? "comma" : "point"].test(signed);
  const plain = grouped ? signed.replaceAll(hasDecimalComma ? /[.\s]/g : /,/g, "") : signed;
  const dotted = hasDecimalComma ? plain.replace(",", ".") : plain;
  // Beside decimal commas, a lone point may separate thousands.
  if (NUMBER.test(dotted) && !(hasDecimalComma && plain.includes("."))) return Number(dotted);
  if (/^[-+]?inf(inity)?$/i.test(cell)) return cell.startsWith("-") ? -Infinity : Infinity;
  if (/^-?nan$/i.test(cell)) return NaN;
  return MISSING.test(cell) ? null : cell;
}

/** It is numeric if most of its values are, so a "failed" among energies does not hide them from the plot. */
function columnOf(
  label: string,
  count: number,
  text: (row: number) => string,
  read: (cell: string) => TableValue,
): Column {
  let [numbers, words] = [0, 0];
  for (let row = 0; row < count && numbers + words < SAMPLED_VALUES; row++) {
    const value = read(text(row));
    if (typeof value === "number") numbers++;
    else if (value !== null) words++;
  }
  const numeric = numbers > 0 && numbers >= words;
  return { label, numeric, text, value: (row) => (numeric ? read(text(row)) : text(row).trim() || null) };
}
