// The table of all work. The host searches, sorts and pages it, so the window holds one page of rows however long
// the run.
import "./task-table.css";
import { ChartScatter } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { FilterBar } from "../../panes/tasks/filter-bar.tsx";
import { setParam, useView } from "../../model/view-store.ts";
import { ANY_KIND, KINDS, STATES, useTaskSearch } from "../../model/task-search.ts";
import { TaskTable } from "./task-table.tsx";

/** All of a run's work in one table. One search and one order hold for both runs. */
export function TasksView({ columns }: { columns: Column[] }): ReactNode {
  const search = useTaskSearch();
  const cycle = useView((view) => view.params.cycle);
  const plotted = useView((view) => view.params.plot !== undefined);
  const togglePlot = (): void => setParam("plot", plotted ? null : "on");
  const left = useQuery("taskNames", columns[0] ? [columns[0].momentId] : null).data ?? [];
  const right = useQuery("taskNames", columns[1] ? [columns[1].momentId] : null).data ?? [];
  const names = new Set([...left, ...right, ...(search.name ? [search.name] : [])]);
  const box = useRef<HTMLInputElement>(null);
  useWindowCommands([
    { group: "Tasks", title: "Search the tasks", keys: "/", run: () => box.current?.select() },
    { group: "Tasks", title: plotted ? "Hide the plot of the tasks" : "Plot the tasks", run: togglePlot },
  ]);
  const backends = new Set(columns.flatMap(({ present }) => present.backends.map(({ name }) => name)));
  const choice = (
    name: "name" | "kind" | "backend" | "state",
    label: string,
    options: string[],
    any = "",
  ): ReactNode => (
    <select
      aria-label={label}
      value={search[name] ?? any}
      onChange={(event) => setParam(name, event.target.value)}
    >
      <option value={any}>any {name}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
  return (
    <div className="tasks-view fill">
      <FilterBar {...{ columns, search }}>
        <input
          ref={box}
          type="search"
          aria-label="Search the tasks"
          placeholder="uid, name or error text"
          spellCheck={false}
          value={search.text}
          onChange={(event) => setParam("find", event.target.value)}
        />
        <input
          aria-label="Filter by value"
          className="value-filter"
          placeholder="values: energy < 0"
          title="Such as: energy < -3 formula ~ Cu. Use < <= > >= = != and ~ for “contains”."
          spellCheck={false}
          value={search.where}
          onChange={(event) => setParam("where", event.target.value)}
        />
        {choice("name", "Named", [...names])}
        {choice("kind", "Kind", KINDS, ANY_KIND)}
        {choice("backend", "Backend", [...backends])}
        {choice("state", "In state", STATES)}
        {columns.some(({ present }) => present.cycle !== null) && (
          <input
            type="number"
            min={0}
            aria-label="Cycle"
            placeholder="cycle"
            value={cycle ?? ""}
            onChange={(event) => setParam("cycle", event.target.value)}
          />
        )}
        <button className="chip" aria-pressed={plotted} onClick={togglePlot}>
          <ChartScatter /> Plot
        </button>
      </FilterBar>
      <SideBySide name="Table" columns={columns}>
        {(column) => <TaskTable {...{ column, search, plotted }} />}
      </SideBySide>
    </div>
  );
}
