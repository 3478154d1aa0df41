import type { MimeBundle } from "../document/document.ts";
import { MAX_SAVED_ROWS, TABLE, type TableData, type TableValue } from "../document/formats.ts";
import { fieldsOf, preview } from "./tree.ts";

const MAX_ROWS = 10_000;
const MAX_VALUES = 100_000;
const MAX_COLUMNS = 100;
const MAX_TEXT_ROWS = 20;

/** For a list of plain objects. */
export function tableOf(value: unknown): MimeBundle | undefined {
  if (!Array.isArray(value)) return undefined;
  const records: unknown[] = Array.from(value.slice(0, MAX_ROWS));
  if (!records.every(isRecord)) return undefined;
  const fields = records.map((record) => new Map(fieldsOf(record)));
  const columns = [...new Set(fields.flatMap((row) => [...row.keys()]))];
  if (columns.length === 0 || columns.length > MAX_COLUMNS) return undefined;
  const rows = fields
    .slice(0, MAX_VALUES / columns.length)
    .map((row) => columns.map((column) => valueOf(row.get(column))));
  const table = { columns, rows, total: value.length };
  return { [TABLE]: table, "text/html": asHtml(table), "text/plain": asText(table) };
}

export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function isRecord(value: unknown): value is object {
  return (
    typeof value === "object" &&
    value !== null &&
    [Object.prototype, null].includes(Object.getPrototypeOf(value))
  );
}

function valueOf(value: unknown): TableValue {
  if (value === undefined) return null;
  if (typeof value === "string") return value.length > 500 ? `${value.slice(0, 500)}…` : value;
  return typeof value === "number" && Number.isFinite(value) ? value : [preview(value, 80)];
}

const textOf = (value: TableValue): string => String(value ?? "");

function leftOut({ total }: TableData, shown: number): string[] {
  return total > shown ? [`The first ${shown} of ${total} rows.`] : [];
}

function asHtml(table: TableData): string {
  const row = (tag: string, values: TableValue[]): string =>
    `<tr>${values.map((value) => `<${tag}>${escapeMarkup(textOf(value))}</${tag}>`).join("")}</tr>`;
  return [
    `<table><thead>${row("th", table.columns)}</thead><tbody>`,
    ...table.rows.slice(0, MAX_SAVED_ROWS).map((values) => row("td", values)),
    "</tbody></table>",
    ...leftOut(table, MAX_SAVED_ROWS).map((note) => `<p>${note}</p>`),
  ].join("\n");
}

function asText(table: TableData): string {
  const rows = [table.columns, ...table.rows.slice(0, MAX_TEXT_ROWS)].map((values) =>
    values.map((value) => textOf(value).replace(/\s/g, " ")),
  );
  const widths = table.columns.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) =>
    row
      .map((text, column) => text.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return [...lines, ...leftOut(table, MAX_TEXT_ROWS)].join("\n");
}
