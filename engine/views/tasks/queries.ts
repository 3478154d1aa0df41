import type { Store } from "../../store/index/store.ts";
import { searchTasks } from "../../store/index/task-search.ts";
import { MAX_ROWS, viewsOn, type Answers } from "../panes/answering.ts";
import { workCsv } from "../csv/work-csv.ts";
import { taskEntry } from "../panes/work.ts";
import type { TaskQueries } from "./protocol.ts";

export function taskQueries(store: Store): Answers<TaskQueries> {
  const ofRun = viewsOn(store);
  return {
    tasks: ofRun(({ tables }, search, offset, limit) => {
      const page = searchTasks(tables, search, offset, Math.min(limit, MAX_ROWS));
      return { ...page, rows: page.rows.map(taskEntry) };
    }),
    tasksCsv: ofRun(({ run, tables }, search) =>
      workCsv(run, searchTasks(tables, search, 0, Number.MAX_SAFE_INTEGER).rows),
    ),
  };
}
