// pandas' DataFrames and Series, read without pandas.
import type { Encoded, PythonNode } from "./encoded.ts";
import { ndArrayOf } from "./python-arrays.ts";

type StoredColumn = { label: string; values: Encoded };
type StoredIndex = {
  range?: [start: number, stop: number, step: number];
  levels?: StoredColumn[];
  names: Encoded[];
};

export interface Column {
  /** No two are the same. */
  label: string;
  cell(row: number): Encoded;
}

export interface Frame {
  rows: number;
  /** None for an index that only counts the rows. */
  index: Column[];
  columns: Column[];
}

export function frameOf(node: PythonNode): Frame | undefined {
  if (node.type !== "DataFrame" && node.type !== "Series") return undefined;
  const taken = new Set<string>();
  const distinct = (column: Column): Column => {
    let { label } = column;
    for (let copy = 1; taken.has(label); copy++) label = `${column.label}.${copy}`;
    taken.add(label);
    return { ...column, label };
  };
  const columns = (node.columns as StoredColumn[]).map((column) => distinct(read(column, "value")));
  return { rows: node.rows as number, columns, index: indexOf(node.index as StoredIndex).map(distinct) };
}

/** A row as an object. A Series that has no index of its own is only its values. */
export function rowOf({ type }: PythonNode, { index, columns }: Frame, row: number): Encoded {
  if (type === "Series" && index.length === 0) return columns[0]?.cell(row) ?? null;
  const entries = [...index, ...columns].map((column) => [column.label, column.cell(row)]);
  return { $: "object", class: "", entries };
}

function indexOf({ range, levels = [], names: [name] }: StoredIndex): Column[] {
  if (!range) return levels.map((level) => read(level, "index"));
  const [start, , step] = range;
  if (start === 0 && step === 1 && name === null) return [];
  return [{ label: typeof name === "string" ? name : "index", cell: (row) => start + row * step }];
}

function read({ label, values }: StoredColumn, unnamed: string): Column {
  const array = ndArrayOf(values);
  return { label: label || unnamed, cell: (row) => array?.item(row) ?? (values as Encoded[])[row] ?? null };
}
