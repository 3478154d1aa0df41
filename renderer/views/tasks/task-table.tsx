import { ArrowDown, ArrowUp, Download } from "lucide-react";
import { useCallback, type ReactNode } from "react";
import type { TaskColumn, TaskEntry, TaskSearch } from "../../../engine/host/protocol.ts";
import { JobNote } from "../../panes/cluster/jobs.tsx";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatShortDuration, MISSING } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import { useRunClock, type Column } from "../../model/column.ts";
import { saveFile } from "../../widgets/saving/save-file.ts";
import { timing } from "../../model/timing.ts";
import { WorkStateLabel } from "../../panes/tasks/work-state-label.tsx";
import { selectWork, setParam, useHover } from "../../model/view-store.ts";

const COLUMNS: TaskColumn[] = [
  "uid",
  "name",
  "node",
  "backend",
  "state",
  "cycle",
  "waited",
  "ran",
  "attempts",
];

interface Props {
  column: Column;
  search: TaskSearch;
}

export function TaskTable({ column, search }: Props): ReactNode {
  const { sort, descending } = search;
  const turn = (by: TaskColumn): void => setParam("order", sort !== by ? by : descending ? null : `-${by}`);
  const graphed = column.present.graphs.length > 0;
  return (
    <div className="task-table fill" data-graph={graphed}>
      <header className="task-row" role="group" aria-label="Sort by">
        {COLUMNS.filter((by) => graphed || (by !== "node" && by !== "cycle")).map((by) => (
          <button key={by} data-column={by} aria-pressed={sort === by} onClick={() => turn(by)}>
            {by}
            {sort === by &&
              (descending ? <ArrowDown aria-label="descending" /> : <ArrowUp aria-label="ascending" />)}
          </button>
        ))}
      </header>
      <Rows {...{ column, search }} />
    </div>
  );
}

function Rows({ column, search }: Props): ReactNode {
  const { run, present, label } = column;
  const paging = usePaging(false);
  const { data: page, error } = useQuery("tasks", [column.momentId, search, paging.offset, PAGE_ROWS]);
  const { busy, error: unsaved, perform } = useHostCommand();
  const draw = useCallback((task: TaskEntry) => <TaskRow key={task.uid} {...{ task, column }} />, [column]);
  const save = (): void =>
    perform(async () => saveFile(`${present.id}-tasks.csv`, "text/csv", await host.tasksCsv(run.id, search)));
  useWindowCommands([{ group: "Tasks", title: `Save the listed tasks of ${label} as CSV`, run: save }]);
  return (
    <>
      <Problem>{error ?? unsaved}</Problem>
      {page?.total === 0 && <Empty title="Nothing matches">Try fewer words, or take a filter away.</Empty>}
      {page && page.total > 0 && (
        // Keyed, so that another search starts at its top.
        <WindowedList key={JSON.stringify(search)} label="Tasks" {...{ page, paging }} rowHeight={22}>
          {draw}
        </WindowedList>
      )}
      <footer>
        <span className="muted">{page && formatCount(page.total, "row")}</span>
        <button className="link state" disabled={busy || !page?.total} onClick={save}>
          <Download /> Save as CSV
        </button>
      </footer>
    </>
  );
}

function TaskRow({ task, column }: { task: TaskEntry; column: Column }): ReactNode {
  const { uid, name, node, backend, cycle, history, error } = task;
  const graphed = column.present.graphs.length > 0;
  const { waited, ran } = timing(task, useRunClock(column, task.finished === null));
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
      {graphed && (
        <span className="clip muted" data-column="node">
          {node ?? MISSING}
        </span>
      )}
      <span className="clip" data-column="backend">
        {backend ?? MISSING}
      </span>
      <WorkStateLabel work={task} run={column.run} />
      {graphed && <span data-column="cycle">{cycle ?? MISSING}</span>}
      <span className="muted" data-column="waited">
        {formatShortDuration(waited)}
      </span>
      <span data-column="ran">{formatShortDuration(ran)}</span>
      <span data-column="attempts">{history.length || MISSING}</span>
      {error !== null && <span className="work-failure bad clip">{error}</span>}
    </button>
  );
}
