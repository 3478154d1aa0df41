// The table of all work. The host searches, sorts and pages it, so the window holds one page of rows however long
// the run.
import "./task-table.css";
import { useRef, type ReactNode } from "react";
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
  const box = useRef<HTMLInputElement>(null);
  useWindowCommands([
    { group: "Tasks", title: "Search the tasks", keys: "/", run: () => box.current?.select() },
  ]);
  const backends = new Set(columns.flatMap(({ present }) => present.backends.map(({ name }) => name)));
  const choice = (
    name: "kind" | "backend" | "state",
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
      </FilterBar>
      <SideBySide name="Table" columns={columns}>
        {(column) => <TaskTable {...{ column, search }} />}
      </SideBySide>
    </div>
  );
}
