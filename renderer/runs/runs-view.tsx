import "./runs.css";
import type { ReactNode } from "react";
import { CriteriaTable } from "../criteria/criteria-table.tsx";
import { Details } from "../details/details.tsx";
import { GraphPane } from "../graph/graph-pane.tsx";
import { useQuery } from "../host/use-query.ts";
import { FaultBoundary, Problem } from "../kit/problem.tsx";
import { Pane, Split } from "../kit/split.tsx";
import { MetricsPane } from "../metrics/metrics-pane.tsx";
import { FilterBar } from "../tasks/filter-bar.tsx";
import { TasksPane } from "../tasks/tasks-pane.tsx";
import { Verdict } from "../verdict/verdict.tsx";
import { useView } from "../view/store.ts";
import { columnLabel, isUnfinished, type Column } from "./column.ts";
import { RunActions } from "./run-actions.tsx";
import { RunHeader } from "./run-header.tsx";

/** One run, or two side by side. Each row of panes spans both columns, so like stays level with like. */
export function RunsView({ ids }: { ids: string[] }): ReactNode {
  const sides = [useSide(ids, 0), useSide(ids, 1)].slice(0, ids.length);
  const columns = sides.flatMap(({ column }, side) =>
    column ? [{ ...column, label: columnLabel(column.run, sides[1 - side]?.column?.run) }] : [],
  );
  const [left, right] = columns;
  if (!left || columns.length < ids.length) {
    return sides.map(
      ({ id, error }) =>
        error && (
          <div key={id} className="run-unreadable">
            <Problem>{error}</Problem>
            <RunActions id={id} live={false} />
          </div>
        ),
    );
  }

  const row = (name: string, pane: (column: Column) => ReactNode): ReactNode => (
    <div className={`columns ${name.toLowerCase()}-row`}>
      {columns.map((column) => (
        <section
          key={column.side}
          className="fill"
          data-side={column.side}
          aria-label={`${name} of ${column.label}`}
        >
          <FaultBoundary>{pane(column)}</FaultBoundary>
        </section>
      ))}
    </div>
  );
  const report = right ? null : left.run.criteria;
  const pictured = columns.some(({ run, metrics, live }) => live || run.graphs.length + metrics.length > 0);
  return (
    <>
      {right && <Verdict left={left} right={right} />}
      {row("Status", (column) => (
        <RunHeader column={column} />
      ))}
      <Split key={String(report === null)} name="runs" orientation="vertical">
        {report && (
          <Pane id="criteria" defaultSize="72%" minSize={80}>
            <CriteriaTable criteria={report} />
          </Pane>
        )}
        {!report && pictured && (
          <Pane id="progress" defaultSize="31%" minSize={80} collapsible>
            {row("Progress", (column) => (
              <div className="progress">
                <GraphPane column={column} />
                <MetricsPane column={column} other={columns[1 - column.side]} />
              </div>
            ))}
          </Pane>
        )}
        {!(report && Object.values(left.run.tasks).every((count) => count === 0)) && (
          <Pane id="tasks" minSize={80}>
            <div className="fill">
              <FilterBar columns={columns} />
              {row("Tasks", (column) => (
                <TasksPane column={column} />
              ))}
            </div>
          </Pane>
        )}
        <Pane id="details" defaultSize={report || pictured ? "28%" : "50%"} minSize={80}>
          {row("Details", (column) => (
            <Details column={column} />
          ))}
        </Pane>
      </Split>
    </>
  );
}

interface Side {
  id: string;
  column: Omit<Column, "label"> | undefined;
  error: string | undefined;
}

function useSide(ids: string[], side: number): Side {
  const [id = "", other] = [ids[side], ids[1 - side]];
  const work = useView((view) => view.work);
  const [ours, theirs] = [work[side], work[1 - side]];
  const { data: run, error } = useQuery("overview", id ? [id] : null);
  const { data: metrics } = useQuery("metrics", id ? [id] : null);
  const { data: counterpart } = useQuery(
    "counterpart",
    id && other && theirs && !ours ? [other, theirs, id] : null,
  );
  const live = run !== undefined && isUnfinished(run) && run.progress === 1 && run.problem === null;
  return {
    id,
    error,
    column: run && metrics && { side, run, live, metrics, selected: ours ?? counterpart ?? null },
  };
}
