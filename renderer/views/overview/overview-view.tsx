// The first view of a run: its graph and metrics above, and its tasks by backend below.
import { memo, useDeferredValue, type ReactNode } from "react";
import { CriteriaTable } from "../../panes/criteria/criteria-table.tsx";
import { Outcome } from "../../panes/details/outcome.tsx";
import { GraphPane } from "../../panes/graph/graph-pane.tsx";
import { FaultBoundary } from "../../kit/problem.tsx";
import { Pane, Split } from "../../kit/split.tsx";
import { MetricsPane } from "../../panes/metrics/metrics-pane.tsx";
import { NodeBreakpoints } from "../../panes/stepping/breakpoints.tsx";
import { FilterBar } from "../../panes/tasks/filter-bar.tsx";
import { TasksPane } from "../../panes/tasks/tasks-pane.tsx";
import { reportOf, type Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";

const NO_COLUMNS: Column[] = [];

export function OverviewView({ columns }: { columns: Column[] }): ReactNode {
  // The graph and the plots cost the most to ask for and to draw, so the rows go first.
  const deferred = useDeferredValue(columns, NO_COLUMNS);
  const report = reportOf(columns);
  if (report) return <CriteriaTable criteria={report} />;
  if (columns.every(({ present }) => present.imported === "summary")) {
    return (
      <SideBySide name="Result" columns={columns}>
        {(column) => (
          <div className="scroll" tabIndex={0}>
            <Outcome column={column} />
          </div>
        )}
      </SideBySide>
    );
  }
  const tasks = (
    <div className="fill">
      <FilterBar columns={columns}>
        <h2>Tasks by backend</h2>
      </FilterBar>
      <SideBySide name="Tasks" columns={columns}>
        {(column) => <TasksPane column={column} />}
      </SideBySide>
    </div>
  );
  // A trace has no graph and no metrics.
  if (columns.every(({ present }) => present.imported)) return tasks;
  return (
    <Split name="overview" orientation="vertical">
      <Pane id="progress" defaultSize="44%" minSize={80} collapsible>
        <div className="fill">
          <Progress columns={deferred} />
          <NodeBreakpoints columns={columns} />
        </div>
      </Pane>
      <Pane id="tasks" minSize={80}>
        {tasks}
      </Pane>
    </Split>
  );
}

const Progress = memo(({ columns }: { columns: Column[] }) => (
  <SideBySide name="Progress" columns={columns}>
    {(column) => (
      <div className="progress">
        <FaultBoundary>
          <GraphPane column={column} />
        </FaultBoundary>
        <MetricsPane column={column} other={columns[1 - column.side]} />
      </div>
    )}
  </SideBySide>
));
