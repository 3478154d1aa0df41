// What a window can ask about a run's tasks as a table.
import type { Program } from "../../flow/events.ts";
import type { Page } from "../../store/index/pages.ts";
import type { WorkFilter } from "../../store/index/queries.ts";
import type { Lane } from "../../store/index/tallies.ts";
import type { TaskSearch } from "../../store/index/task-search.ts";
import type { TaskEntry } from "../panes/answers.ts";
import type { Scalar } from "./field-value.ts";

export interface TaskQueries {
  /** The search comes back, since one that asks about values may take seconds. Rows with a `shown` field may lack a brief. */
  tasks(
    run: string,
    search: TaskSearch,
    offset: number,
    limit: number,
    shown?: string[],
  ): Page<TaskLine> & { search: TaskSearch };
  /** A backend's tasks and services. */
  laneTasks(run: string, lane: Lane, filter: WorkFilter, offset: number, limit: number): Page<BriefTask>;
  /** Its place in the list, or null. */
  taskPosition(run: string, search: TaskSearch, uid: string): number | null;
  /** Those of the listed work, whatever its values. Of a long list only a sample is looked at. */
  taskFields(run: string, search: TaskSearch): FieldColumn[];
  /** The commonest first. */
  taskNames(run: string): string[];
  /** An axis is a field's path, `number`, `cycle` or `seconds`. */
  taskPoints(run: string, search: TaskSearch, x: string, y: string): TaskPoints;
  /** Every point. */
  taskPointRows(run: string, search: TaskSearch, x: string, y: string): TaskPoint[];
  /** What each attempt of a command has started. */
  taskPrograms(run: string, uid: string): (Program & { attempt: number })[];
  tasksCsv(run: string, search: TaskSearch): string;
}

/** A list or a record is only previewed. */
export type FieldCell = Scalar | { preview: string };

/** `brief` is its arguments and result in one line. */
export type BriefTask = TaskEntry & { brief: string };

/** `cells` are by path. A field that the task lacks has none. */
export type TaskLine = BriefTask & { cells: Record<string, FieldCell> };

export interface FieldColumn {
  path: string;
  /** The end of its path, as much as tells it from the others. */
  label: string;
  kind: "number" | "text" | "preview";
  /** How all its numbers are written. `digits` come after the point. */
  notation: { exponent: boolean; digits: number };
  /** Characters that its longest cell takes. */
  width: number;
  /** From 0, for the one that is most worth showing. Null for one that tells no rows apart. */
  rank: number | null;
}

export type TaskPoint = [uid: string, x: number | string, y: number | string];

export interface TaskPoints {
  x: string;
  y: string;
  /** Where many would cover each other, one stands for them. */
  points: TaskPoint[];
  total: number;
  /** Tasks that are listed and not plotted, by the reason. */
  leftOut: { missing: number; notFinite: number; superseded: number };
}

export type ExportFormat = "html" | "csv" | "tasks" | "metrics" | "methods";
