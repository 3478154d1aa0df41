// The one table of values, a page at a time. `PagedTable` draws the page that it is given, wherever the rest is, and
// `DataTable` pages and sorts a table that is all in the window.
import "./table.css";
import { ArrowDown, ArrowUp, ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { formatCount } from "../../kit/format.ts";

export interface PageCell {
  text: string;
  /** All of what `text` rounds or cuts. */
  exact?: string | undefined;
  /** For what is missing, or no plain value. */
  muted?: boolean;
}

export interface Sort {
  column: number;
  direction: 1 | -1;
}

interface Props {
  /** Those of the index first, and then as many as are shown. */
  columns: { label: string; numeric: boolean }[];
  indexWidth: number;
  /** Without the index. */
  columnCount: number;
  rowCount: number;
  rows: PageCell[][];
  offset: number;
  pageSize: number;
  onOffset: (offset: number) => void;
  /** A sort's column does not count the index. */
  sorting?: { sort: Sort | null; onSort: (sort: Sort | null) => void };
  note?: string | undefined;
  /** Whether a table that is all in sight goes without its counts. */
  quiet?: boolean | undefined;
}

export function PagedTable(props: Props): ReactNode {
  const { columns, indexWidth, columnCount, rowCount, rows, offset, pageSize, sorting, note } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const lastPage = Math.max(0, Math.ceil(rowCount / pageSize) - 1) * pageSize;
  const shown = columns.length - indexWidth;
  const pager = (label: string, icon: ReactNode, to: number): ReactNode => {
    // Not `disabled`, which would take the focus from one who has paged to the end by key.
    const stays = to < 0 || to > lastPage || to === offset;
    return (
      <button
        className="icon-button"
        aria-label={label}
        title={label}
        aria-disabled={stays}
        onClick={() => {
          if (stays) return;
          props.onOffset(to);
          scroller.current?.scrollTo({ top: 0 });
        }}
      >
        {icon}
      </button>
    );
  };
  return (
    <div className="data-table">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so keys must reach it */}
      <div ref={scroller} className="scroll" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((column, position) => (
                <Heading key={position} {...column} column={position - indexWidth} sorting={sorting} />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map(({ text, exact, muted }, column) => {
                  const Cell = column < indexWidth ? "th" : "td";
                  return (
                    <Cell
                      key={column}
                      className={muted ? "muted" : undefined}
                      title={exact}
                      data-numeric={columns[column]?.numeric}
                    >
                      {text}
                    </Cell>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {(!props.quiet || lastPage > 0 || note) && (
        <footer className="muted">
          {lastPage > 0 && (
            <span>
              {pager("First page", <ChevronFirst />, 0)}
              {pager("Previous page", <ChevronLeft />, offset - pageSize)}
              {pager("Next page", <ChevronRight />, offset + pageSize)}
              {pager("Last page", <ChevronLast />, lastPage)}
            </span>
          )}
          <p>
            {lastPage > 0 &&
              `${formatCount(offset + 1)}–${formatCount(Math.min(offset + pageSize, rowCount))} of `}
            {formatCount(rowCount, "row")}, {formatCount(columnCount, "column")}
            {shown < columnCount && ` (the first ${shown} are shown)`}
            {note && `. ${note}`}
          </p>
        </footer>
      )}
    </div>
  );
}

type HeadingProps = Props["columns"][number] & { column: number; sorting: Props["sorting"] };

function Heading({ label, numeric, column, sorting }: HeadingProps): ReactNode {
  const direction = sorting?.sort?.column === column ? sorting.sort.direction : 0;
  const next: Sort | null = direction < 0 ? null : { column, direction: direction > 0 ? -1 : 1 };
  return (
    <th
      scope="col"
      data-numeric={numeric}
      aria-label={label ? undefined : "Row"}
      aria-sort={(["descending", undefined, "ascending"] as const)[direction + 1]}
    >
      {sorting && column >= 0 ? (
        <button aria-label={label || `Column ${column + 1}`} onClick={() => sorting.onSort(next)}>
          {label} {direction < 0 ? <ArrowDown /> : <ArrowUp />}
        </button>
      ) : (
        label
      )}
    </th>
  );
}
