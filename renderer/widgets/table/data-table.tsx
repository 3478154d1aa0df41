import { useMemo, useState, type ReactNode } from "react";
import type { TableValue } from "../../../engine/host/protocol.ts";
import { digitsToTell, formatNumber, MISSING } from "../../kit/format.ts";
import { PagedTable, type PageCell, type Sort } from "./paged-table.tsx";
import { sortRows } from "./sort-rows.ts";
import type { Column, Table } from "./table.ts";

const MAX_COLUMNS = 100;
const MAX_CELL = 1000;

interface Props {
  table: Table;
  pageSize: number;
  note?: string | undefined;
  quiet?: boolean;
}

/** The sort and the page outlast a change of table, as far as the new one has that column and that page. */
export function DataTable({ table, pageSize, ...footer }: Props): ReactNode {
  const { columns, rowCount, firstRow } = table;
  const [chosen, setChosen] = useState<(Sort & { label: string | undefined }) | null>(null);
  const [wantedOffset, setOffset] = useState(0);
  const sort = chosen && columns[chosen.column]?.label === chosen.label ? chosen : null;
  const order = useMemo(() => {
    const column = sort && columns[sort.column];
    return column && sortRows(rowCount, (row) => column.value(row), sort.direction);
  }, [columns, rowCount, sort]);
  const offset = wantedOffset < rowCount ? wantedOffset : 0;
  const page = Array.from(
    { length: Math.min(pageSize, rowCount - offset) },
    (_, n) => order?.[offset + n] ?? offset + n,
  );
  const index =
    firstRow === undefined ? [] : [{ label: "", numeric: true, value: (row: number) => row + firstRow }];
  const shown = [...index, ...columns.slice(0, MAX_COLUMNS)];
  const cells = shown.map((column) => cellsOf(column, page));
  const onSort = (next: Sort | null): void => {
    setChosen(next && { ...next, label: columns[next.column]?.label });
    setOffset(0);
  };
  return (
    <PagedTable
      {...{ rowCount, offset, pageSize, ...footer }}
      columns={shown}
      columnCount={columns.length}
      indexWidth={index.length}
      rows={page.map((_, row) => cells.map((column) => column[row] as PageCell))}
      onOffset={setOffset}
      sorting={{ sort, onSort }}
    />
  );
}

function cellsOf(column: Column, rows: number[]): PageCell[] {
  const digits = digitsToTell(rows.map((row) => column.value(row)));
  return rows.map((row) => {
    const [value, spelled] = [column.value(row), column.text?.(row)];
    return {
      text: (spelled || textOf(value, digits)).slice(0, MAX_CELL),
      exact: (spelled || String(value ?? "missing")).slice(0, MAX_CELL),
      muted: value === null || Array.isArray(value) || Number.isNaN(value),
    };
  });
}

function textOf(value: TableValue, digits: number): string {
  if (typeof value !== "number") return String(value ?? MISSING);
  // Counts, ids and times are read digit by digit.
  return Number.isSafeInteger(value) || !Number.isFinite(value) ? String(value) : formatNumber(value, digits);
}
