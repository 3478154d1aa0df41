// The media types that only Flowscope draws. Each comes with a standard one, for other readers.
import type { MimeBundle } from "./document.ts";

export const RUNS = "application/vnd.flowscope.runs+json";
export const TABLE = "application/vnd.flowscope.table+json";
export const TREE = "application/vnd.flowscope.tree+json";

/** The key of the method that gives a value's media types. Deno's kernel uses the same. */
export const DISPLAY = Symbol.for("Jupyter.display");

/** By a file's ending. */
export const IMAGE_TYPES: Record<string, string> = {
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
  svg: "image/svg+xml",
};

export const MAX_SAVED_ROWS = 100;

export interface RunsData {
  ids: string[];
  /** Only a link to the run, and not its inspector. */
  link?: string;
}

/** Null is a missing value. What is neither text nor a finite number is its preview in a list, such as `["NaN"]`. */
export type TableValue = string | number | null | [string];

export interface TableData {
  columns: string[];
  rows: TableValue[][];
  /** The number of rows, with those that were left out. */
  total: number;
}

export interface TreeData {
  key: string;
  kind: string;
  preview: string;
  children?: TreeData[];
  /** The number of children that were left out. */
  more?: number;
}

/** nbformat takes only text under any other media type. */
export function isJsonType(type: string): boolean {
  return /^application\/(.*\+)?json$/.test(type);
}

/** A tree would swell the file, and its text says nearly the same. */
export function forSaving({ [TREE]: _tree, ...data }: MimeBundle): MimeBundle {
  const table = data[TABLE] as Partial<TableData> | null | undefined;
  if (!Array.isArray(table?.rows)) return data;
  return { ...data, [TABLE]: { ...table, rows: table.rows.slice(0, MAX_SAVED_ROWS) } };
}
