import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { TableData, TableValue } from "../../../../engine/host/protocol.ts";
import { digitsToTell, formatCount, formatNumber, MISSING } from "../../../kit/format.ts";
import { sortRows } from "./sort-rows.ts";

const ROWS_PER_PAGE = 12;

export function DataTable({ table: { columns, rows, total } }: { table: TableData }): ReactNode {
  const [sort, setSort] = useState<{ column: number; direction: 1 | -1 } | null>(null);
  const [from, setFrom] = useState(0);
  const sorted = useMemo(() => (sort ? sortRows(rows, sort.column, sort.direction) : rows), [rows, sort]);
  const aligned = columns.map((_, column) =>
    rows.some((row) => typeof row[column] === "number") ? "figure" : undefined,
  );
  const page = sorted.slice(from, from + ROWS_PER_PAGE);
  const digits = columns.map((_, column) => digitsToTell(page.map((row) => row[column])));
  const sortBy = (column: number): void => {
    setSort(
      sort?.column !== column
        ? { column, direction: 1 }
        : sort.direction > 0
          ? { column, direction: -1 }
          : null,
    );
    setFrom(0);
  };
  return (
    <div className="data-table">
      <div className="scroll">
        <table>
          <thead>
            <tr>
              {columns.map((name, column) => {
                const direction = sort?.column === column ? sort.direction : 0;
                return (
                  <th
                    key={column}
                    className={aligned[column]}
                    aria-sort={(["descending", undefined, "ascending"] as const)[direction + 1]}
                  >
                    <button onClick={() => sortBy(column)}>
                      {name} {direction < 0 ? <ArrowDown /> : <ArrowUp />}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {page.map((row, position) => (
              <tr key={position}>
                {row.map((value, column) => (
                  <td
                    key={column}
                    className={aligned[column]}
                    data-plain={value !== null && !Array.isArray(value)}
                    title={String(value ?? "missing")}
                  >
                    {textOf(value, digits[column])}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {total > ROWS_PER_PAGE && (
        <footer className="muted">
          <button
            className="icon-button"
            aria-label="Earlier rows"
            disabled={from === 0}
            onClick={() => setFrom(from - ROWS_PER_PAGE)}
          >
            <ChevronLeft />
          </button>
          <button
            className="icon-button"
            aria-label="Later rows"
            disabled={from + ROWS_PER_PAGE >= rows.length}
            onClick={() => setFrom(from + ROWS_PER_PAGE)}
          >
            <ChevronRight />
          </button>
          {from + 1}–{Math.min(from + ROWS_PER_PAGE, rows.length)} of {formatCount(total, "row")}
          {total > rows.length && `. Only the first ${formatCount(rows.length)} are here to page and sort.`}
        </footer>
      )}
    </div>
  );
}

function textOf(value: TableValue, digits: number | undefined): string {
  if (typeof value !== "number") return String(value ?? MISSING);
  // Counts, ids and times are read digit by digit.
  return Number.isSafeInteger(value) ? String(value) : formatNumber(value, digits);
}
