import { tagged, type Encoded } from "../../values/encoded.ts";
import { ndArrayOf } from "../../values/python-arrays.ts";
import { frameOf, type Frame } from "../../values/python-frames.ts";
import { pythonPreview } from "../../values/python-preview.ts";
import { shapeOf } from "../../values/shape.ts";

const MAX_COLUMNS = 50;
const MAX_CELL = 60;
const SHOWN_DIGITS = 6;

export interface TableCell {
  text: string;
  /** For a number: all its digits. */
  exact?: string;
}

export interface ValueTable {
  rowCount: number;
  columnCount: number;
  /** Those of the index first, and then of as many columns as are shown. */
  labels: string[];
  indexWidth: number;
  rows: TableCell[][];
}

/** Null unless the value is a DataFrame, a Series, or an array with two axes. */
export function valueTable(node: Encoded, offset: number, limit: number): ValueTable | null {
  const tag = tagged(node);
  const frame = (tag?.$ === "python" ? frameOf(tag) : undefined) ?? matrixOf(node);
  if (!frame) return null;
  const index = frame.index.length > 0 ? frame.index : [{ label: "", cell: (row: number) => row }];
  const shown = [...index, ...frame.columns.slice(0, MAX_COLUMNS)];
  const length = Math.max(0, Math.min(limit, frame.rows - offset));
  return {
    rowCount: frame.rows,
    columnCount: frame.columns.length,
    labels: shown.map(({ label }) => label),
    indexWidth: index.length,
    rows: Array.from({ length }, (_, row) => shown.map((column) => cellOf(column.cell(offset + row)))),
  };
}

function matrixOf(node: Encoded): Frame | undefined {
  const array = ndArrayOf(node);
  if (array?.shape.length !== 2) return undefined;
  const [rows = 0, length = 0] = array.shape;
  const columns = Array.from({ length }, (_, column) => ({
    label: String(column),
    cell: (row: number) => ndArrayOf(array.item(row))?.item(column) ?? null,
  }));
  return { rows, index: [], columns };
}

function cellOf(node: Encoded): TableCell {
  const { kind, text } = shapeOf(node);
  if (kind === "string") return { text: text.length > MAX_CELL ? `${text.slice(0, MAX_CELL)}…` : text };
  const exact = pythonPreview(node, MAX_CELL);
  if (kind !== "number") return { text: exact };
  const long = typeof node === "number" && !Number.isInteger(node) && exact.length > SHOWN_DIGITS + 2;
  return { text: long ? node.toPrecision(SHOWN_DIGITS) : exact, exact };
}
