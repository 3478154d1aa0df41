import type { TableValue } from "../../../engine/host/protocol.ts";

export interface Column {
  label: string;
  numeric: boolean;
  value(row: number): TableValue;
  /** For a column that is shown as its source spells it, and not rounded. */
  text?(row: number): string;
}

/** A table that is all in the page. Its cells are made on demand, so a large array needs no copy. */
export interface Table {
  columns: Column[];
  rowCount: number;
  /** Where rows are numbered, the first one's number. */
  firstRow?: number;
}
