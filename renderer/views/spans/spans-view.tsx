// A run's spans as a tree, and in the file beside this one its calls of models. The host pages both lists.
import "../../panes/spans/spans.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import type { SpanEntry } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateIcon } from "../../kit/state-label.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import { useRunClock, type Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { RangeChip } from "../../widgets/range-chip.tsx";
import { selectWork, useParam, useView } from "../../model/view-store.ts";

const INDENT = 12;
const MAX_INDENT = 12;

export function SpansView({ columns }: { columns: Column[] }): ReactNode {
  const [search, setSearch] = useParam("span");
  return (
    <div className="fill">
      <header className="heading span-tools">
        <input
          type="search"
          aria-label="Search the spans"
          placeholder="Search by name or id"
          value={search ?? ""}
          onChange={(event) => setSearch(event.target.value)}
        />
        <RangeChip />
      </header>
      <SideBySide name="Spans" columns={columns}>
        {(column) => <SpanTree column={column} search={search ?? ""} />}
      </SideBySide>
    </div>
  );
}

function SpanTree({ column, search }: { column: Column; search: string }): ReactNode {
  const { run, selected, side } = column;
  const range = useView((view) => view.range);
  const [folded, setFolded] = useState<string[]>([]);
  const paging = usePaging(false);
  const question = { search, range, folded };
  const { data: page, error } = useQuery("spans", [column.momentId, question, paging.offset, PAGE_ROWS]);
  const { data: position } = useQuery(
    "spanPosition",
    selected ? [column.momentId, question, selected] : null,
    {
      version: "",
    },
  );
  const now = useRunClock(column, true);
  const duration = (run.finished ?? now) - run.started;
  const reveal = position == null ? undefined : { key: String(position), index: position };

  const fold = (id: string, shut: boolean): void =>
    setFolded([...folded.filter((other) => other !== id), ...(shut ? [id] : [])]);
  const onKeyDown = (event: KeyboardEvent<HTMLElement>, span: SpanEntry): void => {
    const item = event.currentTarget.closest("li");
    const next = { ArrowUp: item?.previousElementSibling, ArrowDown: item?.nextElementSibling }[event.key];
    const button = next?.querySelector<HTMLElement>(".span-name");
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") fold(span.id, event.key === "ArrowLeft");
    button?.focus();
    button?.click();
  };

  if (!page) return <Problem>{error}</Problem>;
  if (page.total === 0) return <Empty title="No span matches">Change the search, or clear the range.</Empty>;
  return (
    <div className="fill">
      <header className="span-row span-header muted">
        <span>{formatCount(page.total, "span")}</span>
        <span>duration</span>
        <span className="span-scale">
          <span>0 s</span> {formatDuration(duration)}
        </span>
      </header>
      <WindowedList label="Spans" rowHeight={22} {...{ page, paging, reveal }}>
        {(span) => {
          const { id, kind, name, state, cycle, node, depth, children, start } = span;
          const end = span.end ?? duration;
          const shut = folded.includes(id);
          const share = (at: number): number => Math.max(0, Math.min(100, (100 * at) / (duration || 1)));
          return (
            <div className="span-row" data-current={id === selected} data-kind={kind} data-state={state}>
              <span style={{ paddingLeft: Math.min(depth, MAX_INDENT) * INDENT }}>
                {children > 0 ? (
                  <button
                    className="span-fold"
                    tabIndex={-1}
                    aria-label={`Children of ${name}`}
                    aria-expanded={!shut}
                    onClick={() => fold(id, !shut)}
                  >
                    {shut ? <ChevronRight /> : <ChevronDown />}
                  </button>
                ) : (
                  <i className="span-fold" />
                )}
                <button
                  className="span-name"
                  aria-current={id === selected}
                  aria-description={`${state}, level ${depth + 1}`}
                  onClick={() => selectWork(side, id)}
                  onKeyDown={(event) => onKeyDown(event, span)}
                >
                  {state !== "done" && <StateIcon state={state} />}
                  <span className="clip" title={name}>
                    {kind !== "span" && (
                      <span className="muted">{kind === "cycle" ? `cycle ${cycle}` : kind} </span>
                    )}
                    {name}
                    {kind === "span" && node !== null && <span className="muted"> in {node}</span>}
                  </span>
                  {shut && children > 0 && <span className="count">{formatCount(children)}</span>}
                </button>
              </span>
              <span>{formatDuration(end - start)}</span>
              <span className="span-bar">
                <i style={{ left: `${share(start)}%`, width: `${share(end) - share(start)}%` }} />
              </span>
            </div>
          );
        }}
      </WindowedList>
    </div>
  );
}
