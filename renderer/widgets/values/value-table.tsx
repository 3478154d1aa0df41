import { useState, type ReactNode } from "react";
import type { ValueRef } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Problem } from "../../kit/problem.tsx";
import { PagedTable } from "../table/paged-table.tsx";

const ROWS_PER_PAGE = 20;

interface Props {
  run: string;
  source: ValueRef;
  path: number[];
  version: string;
}

/** A DataFrame or a matrix, a page at a time. */
export function ValueTable({ run, source, path, version }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data: table, error } = useQuery("valueTable", [run, source, path, offset, ROWS_PER_PAGE], {
    version,
  });
  if (!table) return <Problem>{error}</Problem>;
  const { rowCount, columnCount, labels, indexWidth, rows } = table;
  const columns = labels.map((label, column) => ({
    label,
    numeric: rows.some((row) => row[column]?.exact !== undefined),
  }));
  return (
    <div className="value-table">
      <PagedTable
        {...{ columns, columnCount, indexWidth, rows, rowCount, offset }}
        pageSize={ROWS_PER_PAGE}
        onOffset={setOffset}
      />
    </div>
  );
}
