// What a window can ask about a run's tasks as a table.
import type { Page } from "../../store/index/pages.ts";
import type { TaskSearch } from "../../store/index/task-search.ts";
import type { TaskEntry } from "../panes/answers.ts";

export interface TaskQueries {
  tasks(run: string, search: TaskSearch, offset: number, limit: number): Page<TaskEntry>;
  tasksCsv(run: string, search: TaskSearch): string;
}
