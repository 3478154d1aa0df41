import type { ReactNode } from "react";
import type { TaskLine } from "../../../engine/host/protocol.ts";
import { formatShortDuration, MISSING } from "../../kit/format.ts";
import { useRunClock, type Column } from "../../model/column.ts";
import { timing } from "../../model/timing.ts";
import { selectWork, useHover } from "../../model/view-store.ts";
import { JobNote } from "../../panes/cluster/jobs.tsx";
import { WorkStateLabel } from "../../panes/tasks/work-state-label.tsx";
import { cellText } from "./cell-text.ts";
import type { Fact, TableLayout } from "./table-layout.ts";

interface Props extends Pick<TableLayout, "fields" | "facts"> {
  task: TaskLine;
  column: Column;
}

export function TaskRow({ task, column, fields, facts }: Props): ReactNode {
  const { uid, name, node, backend, cycle, history, error, cells, brief, superseded } = task;
  const { waited, ran } = timing(task, useRunClock(column, task.finished === null));
  const texts: Record<Fact, string | number | null> = {
    node,
    backend,
    cycle,
    waited: formatShortDuration(waited),
    ran: formatShortDuration(ran),
    attempts: history.length || null,
  };
  const inColumns = fields.some(({ path }) => path in cells);
  return (
    <button
      className="task-row"
      aria-current={column.selected === uid}
      onClick={() => selectWork(column.side, uid)}
      onPointerEnter={() => useHover.setState({ node, uid })}
      onPointerLeave={() => useHover.setState({ node: null, uid: null })}
    >
      <code className="muted">{uid}</code>
      <span className="clip" title={name}>
        {name}
        <JobNote work={task} />
      </span>
      <WorkStateLabel work={task} run={column.run} />
      {inColumns &&
        fields.map(({ path, kind, notation }) => {
          const { text, exact, look } = cellText(cells[path], notation);
          return (
            <span key={path} className="clip" data-kind={kind} data-look={look} title={exact}>
              {text}
            </span>
          );
        })}
      {/* A task of another name has other fields, and says them in the room of these. */}
      <span
        className="clip muted"
        style={{ gridColumn: `span ${inColumns ? 1 : fields.length + 1}` }}
        title={brief}
      >
        {inColumns ? "" : brief}
      </span>
      {facts.map((fact) => (
        <span key={fact} className="clip" data-column={fact}>
          {texts[fact] ?? MISSING}
        </span>
      ))}
      {superseded && <span className="work-failure muted clip">not asked for since the last resume</span>}
      {error !== null && (
        <span className="work-failure bad clip" title={error}>
          {error}
        </span>
      )}
    </button>
  );
}
