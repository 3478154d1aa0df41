import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, Pencil } from "lucide-react";
import { useMemo, useRef, type ReactNode } from "react";
import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { digitsToTell, formatDuration, formatTime, formatNumber, MISSING } from "../../kit/format.ts";
import { StateLabel } from "../../kit/state-label.tsx";
import { openRuns } from "../../model/view-store.ts";
import type { TableColumn } from "./columns.ts";
import { markColour } from "./marks.ts";

const ROW_HEIGHT = 25;
const WIDTHS: Record<string, number> = { run: 170, status: 100, campaign: 150, started: 100, duration: 84 };

interface Props {
  runs: RunTableRow[];
  columns: TableColumn[];
  sort: { id: string; descending: boolean };
  onSort: (id: string) => void;
  ticked: string[];
  marked: string[];
  onTick: (id: string) => void;
  onLabel: (run: RunTableRow) => void;
}

export function RunRows({ runs, columns, sort, onSort, ticked, marked, onTick, onLabel }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const list = useVirtualizer({
    count: runs.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const items = list.getVirtualItems();
  const digits = useMemo(
    () => columns.map(({ kind, value }) => (kind === "metric" ? digitsToTell(runs.map(value)) : 0)),
    [runs, columns],
  );
  // Fixed, or the columns would shift as other rows scroll into sight.
  const widths = columns.map(
    ({ id, name }, position) =>
      WIDTHS[id] ?? Math.max(96, 52 + 7.5 * (digits[position] ?? 0), Math.min(220, 44 + 7 * name.length)),
  );
  return (
    <div ref={scroller} className="fill scroll">
      <table
        className="table run-rows"
        aria-label="Runs"
        aria-rowcount={runs.length + 1}
        style={{ minWidth: widths.reduce((sum, width) => sum + width, 260) }}
      >
        <thead>
          <tr>
            <td />
            {columns.map(({ id, name, kind }, position) => (
              <th
                key={id}
                data-kind={kind}
                data-column={id}
                style={{ width: widths[position] }}
                aria-sort={id !== sort.id ? undefined : sort.descending ? "descending" : "ascending"}
              >
                <button
                  title={{ fact: name, setting: `The setting ${name}`, metric: `The last ${name}` }[kind]}
                  onClick={() => onSort(id)}
                >
                  <span className="clip">{name}</span>
                  {id === sort.id && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
                </button>
              </th>
            ))}
            <th>tags and note</th>
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: items[0]?.start ?? 0 }} />
          {items.map(({ index }) => {
            const run = runs[index] as RunTableRow;
            const { id, labels, problem } = run;
            return (
              <tr key={id} aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
                <td style={{ borderLeftColor: markColour(marked, id) }}>
                  <input
                    type="checkbox"
                    aria-label={`Pick ${id}`}
                    checked={ticked.includes(id)}
                    onChange={() => onTick(id)}
                  />
                </td>
                {columns.map((column, position) => (
                  <td key={column.id} className="clip" data-kind={column.kind} data-column={column.id}>
                    <CellValue {...{ run, column }} digits={digits[position]} />
                  </td>
                ))}
                <td>
                  <div className="run-labels" title={problem ?? labels.note}>
                    <button
                      className="icon-button"
                      aria-label={`Label ${id}`}
                      title="Name, tags and note"
                      onClick={() => onLabel(run)}
                    >
                      <Pencil />
                    </button>
                    {labels.tags.map((tag) => (
                      <span key={tag} className="count">
                        {tag}
                      </span>
                    ))}
                    <span className={`clip ${problem ? "bad" : "muted"}`}>{problem ?? labels.note}</span>
                  </div>
                </td>
              </tr>
            );
          })}
          <tr aria-hidden style={{ height: list.getTotalSize() - (items.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </div>
  );
}

function CellValue({
  run,
  column,
  digits,
}: {
  run: RunTableRow;
  column: TableColumn;
  digits: number | undefined;
}): ReactNode {
  const value = column.value(run);
  if (value === undefined) return <span className="muted">{MISSING}</span>;
  if (column.id === "status") return <StateLabel state={run.status} />;
  if (column.id === "started") return formatTime(Number(value));
  if (column.id === "duration") return formatDuration(Number(value));
  if (column.id === "run") {
    return (
      <button className="link clip" title={`Open ${run.id}`} onClick={() => openRuns([run.id])}>
        {value}
      </button>
    );
  }
  const text = column.kind === "metric" ? formatNumber(Number(value), digits) : value;
  return (
    <span className={Number.isNaN(value) ? "bad" : undefined} title={String(value)}>
      {text}
    </span>
  );
}
