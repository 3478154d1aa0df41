import { useCallback, type ReactNode } from "react";
import type { BriefTask, Lane, WorkFilter } from "../../../engine/host/protocol.ts";
import { JobNote } from "../cluster/jobs.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount, formatShortDuration, MISSING } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateIcon } from "../../kit/state-label.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import { useRunClock, type Column } from "../../model/column.ts";
import { selectWork, useHover } from "../../model/view-store.ts";
import { timing } from "../../model/timing.ts";
import { WorkStateLabel } from "./work-state-label.tsx";

interface Props {
  name: string;
  column: Column;
  lane: Lane;
  filter: WorkFilter;
  /** Goes in the header, after the name. */
  children?: ReactNode;
}

/** A backend's tasks and services. */
export function WorkList({ name, column, lane, filter, children }: Props): ReactNode {
  const paging = usePaging(column.live);
  const { data: page, error } = useQuery("laneTasks", [
    column.momentId,
    lane,
    filter,
    paging.offset,
    PAGE_ROWS,
  ]);
  const { side, run, live, selected } = column;
  // Rows are drawn again only for what they show, and not when the column asks for another moment.
  const draw = useCallback(
    (work: BriefTask) => <WorkRow key={work.uid} work={work} column={{ side, run, live, selected }} />,
    [side, run, live, selected],
  );
  const filtered = Object.values(filter).some((part) => part !== null);
  return (
    <div className="work-list fill" role="group" aria-label={name}>
      <header className="work-row">
        <div className="work-title">
          <h3>{name}</h3>
          {page && <span className="count">{formatCount(page.total)}</span>}
          {children}
        </div>
        <span>state</span>
        <span>waited</span>
        <span>ran</span>
        <span>attempts</span>
      </header>
      <Problem>{error}</Problem>
      {page?.total === 0 && (
        <p className="work-none muted">
          {filtered
            ? "Nothing here matches the filter."
            : column.live
              ? "Nothing so far."
              : "Nothing ran here."}
        </p>
      )}
      {page && page.total > 0 && (
        <WindowedList label={name} {...{ page, paging }} rowHeight={22}>
          {draw}
        </WindowedList>
      )}
    </div>
  );
}

interface RowProps {
  work: BriefTask;
  column: Pick<Column, "side" | "run" | "live" | "selected">;
}

function WorkRow({ work, column }: RowProps): ReactNode {
  const { uid, name, history, brief, error } = work;
  const { waited, ran } = timing(work, useRunClock(column, work.finished === null));
  return (
    <button
      className="work-row"
      aria-current={column.selected === uid}
      onClick={() => selectWork(column.side, uid)}
      onPointerEnter={() => useHover.setState({ node: work.node, uid })}
      onPointerLeave={() => useHover.setState({ node: null, uid: null })}
    >
      <code className="muted">{uid}</code>
      <span className="clip" title={`${name} ${brief}`.trim()}>
        {name}
        <JobNote work={work} />
        {brief && <span className="work-brief muted"> {brief}</span>}
      </span>
      <WorkStateLabel work={work} run={column.run} />
      <span className="muted">{formatShortDuration(waited)}</span>
      <span>{formatShortDuration(ran)}</span>
      <span className="attempts">
        {history.length > 1 &&
          history.slice(-2).map((attempt) => <StateIcon key={attempt.execution} state={attempt.state} />)}
        {history.length || MISSING}
      </span>
      {error !== null && (
        <span className="work-failure bad clip" title={error}>
          {error}
        </span>
      )}
    </button>
  );
}
