import { useState, type ReactNode } from "react";
import type { ValueRef } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";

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
  const shown = labels.length - indexWidth;
  const numeric = labels.map((_, column) => rows.some((row) => row[column]?.exact !== undefined));
  const lastPage = Math.floor((rowCount - 1) / ROWS_PER_PAGE) * ROWS_PER_PAGE;
  const pager = (label: string, to: number): ReactNode => (
    <button
      className="link"
      disabled={to < 0 || to > lastPage || to === offset}
      onClick={() => setOffset(to)}
    >
      {label}
    </button>
  );
  return (
    <div className="value-table">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so keys must reach it */}
      <div tabIndex={0}>
        <table>
          <thead>
            <tr>
              {labels.map((label, column) => (
                <th key={column} scope="col" data-numeric={numeric[column]} aria-label={label || "Row"}>
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map(({ text, exact }, column) => {
                  const Cell = column < indexWidth ? "th" : "td";
                  return (
                    <Cell key={column} title={exact} data-numeric={numeric[column]}>
                      {text}
                    </Cell>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="muted">
        <span>
          {formatCount(rowCount, "row")}, {formatCount(columnCount, "column")}
          {shown < columnCount && ` (the first ${shown} are shown)`}
        </span>
        {lastPage > 0 && (
          <>
            {pager("Previous", offset - ROWS_PER_PAGE)}
            {pager("Next", offset + ROWS_PER_PAGE)}
            {pager("Last", lastPage)}
          </>
        )}
      </p>
    </div>
  );
}
