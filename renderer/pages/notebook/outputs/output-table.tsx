import { useMemo, type ReactNode } from "react";
import type { TableData } from "../../../../engine/host/protocol.ts";
import { formatCount } from "../../../kit/format.ts";
import { DataTable } from "../../../widgets/table/data-table.tsx";
import type { Table } from "../../../widgets/table/table.ts";

const ROWS_PER_PAGE = 12;

export function OutputTable({ table: { columns, rows, total } }: { table: TableData }): ReactNode {
  const table = useMemo<Table>(
    () => ({
      rowCount: rows.length,
      columns: columns.map((label, column) => ({
        label,
        numeric: rows.some((row) => typeof row[column] === "number"),
        value: (row) => rows[row]?.[column] ?? null,
      })),
    }),
    [columns, rows],
  );
  const note = `They are the first of ${formatCount(total)}, and only they are here to page and sort.`;
  return (
    <DataTable table={table} pageSize={ROWS_PER_PAGE} note={total > rows.length ? note : undefined} quiet />
  );
}
