import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, Pencil } from "lucide-react";
import { useMemo, useRef, type ReactNode } from "react";
import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { columnFormat, formatDuration, formatTime, MISSING } from "../../kit/format.ts";
import { StateLabel } from "../../kit/state-label.tsx";
import { openRuns } from "../../model/view-store.ts";
import { formatSize } from "../../widgets/files/file-names.ts";
import type { TableColumn } from "./columns.ts";

const ROW_HEIGHT = 25;
/** A setting is shown as it was given. */
const SETTING_DIGITS = 15;
const WIDTHS: Record<string, number> = {
  run: 170,
  status: 100,
  campaign: 150,
  started: 100,
  duration: 84,
  size: 76,
};

interface Props {
  runs: RunTableRow[];
  columns: TableColumn[];
  sort: { id: string; descending: boolean };
  onSort: (id: string) => void;
  ticked: string[];
  colourOf: (id: string) => string | undefined;
  onTick: (id: string) => void;
  onTickAll: (ids: string[]) => void;
  onLabel: (run: RunTableRow) => void;
}

export function RunRows({
  runs,
  columns,
  sort,
  onSort,
  ticked,
  colourOf,
  onTick,
  onTickAll,
  onLabel,
}: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const list = useVirtualizer({
    count: runs.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const items = list.getVirtualItems();
  const allTicked = runs.every(({ id }) => ticked.includes(id));
  const layouts = useMemo(() => columns.map((column) => layoutOf(column, runs)), [runs, columns]);
  return (
    <div ref={scroller} className="fill scroll">
      <table
        className="table run-rows"
        aria-label="Runs"
        aria-rowcount={runs.length + 1}
        style={{ minWidth: layouts.reduce((sum, { width }) => sum + width, 260) }}
      >
        <thead>
          <tr>
            <td>
              <input
                type="checkbox"
                aria-label="Pick all listed runs"
                checked={allTicked}
                onChange={() => onTickAll(allTicked ? [] : runs.map(({ id }) => id))}
              />
            </td>
            {columns.map(({ id, name, kind }, position) => (
              <th
                key={id}
                scope="col"
                data-kind={kind}
                data-column={id}
                style={{ width: layouts[position]?.width }}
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
                <td style={{ borderLeftColor: colourOf(id) }}>
                  <input
                    type="checkbox"
                    aria-label={`Pick ${id}`}
                    checked={ticked.includes(id)}
                    onChange={() => onTick(id)}
                  />
                </td>
                {columns.map((column, position) => (
                  <td key={column.id} className="clip" data-kind={column.kind} data-column={column.id}>
                    <CellValue {...{ run, column }} format={layouts[position]?.format ?? String} />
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

/** The width is fixed, or the columns would shift as other rows scroll into sight. */
function layoutOf(
  { id, kind, name, value }: TableColumn,
  runs: RunTableRow[],
): { width: number; format: (value: number) => string } {
  if (kind === "fact") return { width: WIDTHS[id] ?? 96, format: String };
  const values = runs.map(value);
  const format = columnFormat(values, kind === "setting" ? SETTING_DIGITS : undefined);
  const longest = values.reduce<number>(
    (most, one) => Math.max(most, (typeof one === "number" ? format(one) : (one ?? "")).length),
    name.length + 3,
  );
  return { width: Math.max(96, Math.min(240, 24 + 7 * longest)), format };
}

function CellValue({
  run,
  column,
  format,
}: {
  run: RunTableRow;
  column: TableColumn;
  format: (value: number) => string;
}): ReactNode {
  const value = column.value(run);
  if (value === undefined) return <span className="muted">{MISSING}</span>;
  if (column.id === "status") return <StateLabel state={run.status} />;
  if (column.id === "started") return formatTime(Number(value));
  if (column.id === "duration") return formatDuration(Number(value));
  if (column.id === "size") return formatSize(Number(value));
  if (column.id === "run") {
    return (
      <button className="link clip" title={`Open ${run.id}`} onClick={() => openRuns([run.id])}>
        {value}
      </button>
    );
  }
  const text = typeof value === "number" ? format(value) : value;
  return (
    <span className={Number.isNaN(value) ? "bad" : undefined} title={String(value)}>
      {text}
    </span>
  );
}
