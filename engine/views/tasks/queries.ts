// A run's tasks as data: docs/task-table.md.
//
// A page costs only its own rows. A sort, a filter or a plot of values reads all the listed tasks, once and in slices.
import { startOfPage } from "../../store/index/pages.ts";
import { workPage } from "../../store/index/queries.ts";
import type { IndexedRun, Store } from "../../store/index/store.ts";
import type { Tallies } from "../../store/index/tallies.ts";
import { searchedIds, type TaskSearch } from "../../store/index/task-search.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { wholeText } from "../csv/csv-text.ts";
import { taskCsvLines } from "./task-csv.ts";
import { MAX_ROWS, viewsOn, type Answers } from "../panes/answering.ts";
import { taskEntry } from "../panes/work.ts";
import { briefsOf } from "./briefs.ts";
import { cellsOf, type Cells } from "./cells.ts";
import { columnsOf } from "./columns.ts";
import { fieldRows } from "./field-index.ts";
import { listedIds, unsorted } from "./listing.ts";
import { pointsOf, thinned } from "./points.ts";
import type { BriefTask, TaskLine, TaskPoints, TaskQueries } from "./protocol.ts";

/** Columns are found in about this many rows of a list, and in the first of each name. */
const SAMPLE = 400;
const MAX_NAMES = 100;
const MAX_SHOWN_TEXT = 200;

export function taskQueries(store: Store): Answers<TaskQueries> {
  const ofRun = viewsOn(store);
  return {
    tasks: ofRun(async (data, search, offset, limit, shown = []) => {
      const ids = await listedIds(data, search);
      const count = Math.min(limit, MAX_ROWS);
      const start = startOfPage(ids.length, offset, count);
      const rows = data.tables.workByIds(ids.slice(start, start + count));
      const lines = linesOf(data, rows, shown).map(([task, cells]) => Object.assign(task, shownCells(cells)));
      return { total: ids.length, offset: start, rows: lines, search };
    }),
    laneTasks: ofRun((data, lane, filter, offset, limit) => {
      const page = workPage(data.tables, lane, filter, offset, Math.min(limit, MAX_ROWS));
      return { ...page, rows: linesOf(data, page.rows, []).map(([task]) => task) };
    }),
    taskPosition: ofRun(async (data, search, uid) => {
      const [id = -1] = data.tables.workIds([["uid = ?", uid]]);
      const position = (await listedIds(data, search)).indexOf(id);
      return position === -1 ? null : position;
    }),
    taskFields: ofRun(async (data, search) => columnsOf(await fieldRows(data, sampleOf(data, search)))),
    taskNames: ofRun((data) => commonestNames(data).map(({ name }) => name)),
    taskPoints: ofRun(async (data, search, x, y) => {
      const all = await allPoints(data, search, x, y);
      return { ...all, points: thinned(all.points) };
    }),
    taskPointRows: ofRun(async (data, search, x, y) => (await allPoints(data, search, x, y)).points),
    taskPrograms: ofRun(
      ({ tables }, uid) =>
        tables
          .get("work", uid)
          ?.history.flatMap(({ attempt, program }) => (program ? { attempt, ...program } : [])) ?? [],
    ),
    tasksCsv: ofRun(async (data, search) =>
      wholeText(taskCsvLines(data, data.tables.workByIds(await listedIds(data, search)))),
    ),
  };
}

/** Only a name with a row that has none of the `shown` fields needs briefs. */
function linesOf(data: IndexedRun, rows: WorkRow[], shown: string[]): [BriefTask, Cells["byPath"]][] {
  const tasks = rows.map((row) => ({ row, name: row.name, cells: cellsOf(data, row).byPath }));
  const unshown = new Set(
    tasks.filter(({ cells }) => !shown.some((path) => cells.has(path))).map(({ name }) => name),
  );
  const described = tasks.filter(({ name }) => unshown.has(name));
  const briefs = new Map(briefsOf(described).map((brief, index) => [described[index], brief]));
  return tasks.map((task) => [
    Object.assign(taskEntry(task.row), { brief: briefs.get(task) ?? "" }),
    task.cells,
  ]);
}

function shownCells(byPath: Cells["byPath"]): Pick<TaskLine, "cells"> {
  const cells: TaskLine["cells"] = {};
  for (const [path, cell] of byPath)
    cells[path] =
      typeof cell === "string" && cell.length > MAX_SHOWN_TEXT ? `${cell.slice(0, MAX_SHOWN_TEXT)}…` : cell;
  return { cells };
}

/** The stride is a power of two, so that a list which grows keeps most of its sample. */
function sampleOf(data: IndexedRun, search: TaskSearch): number[] {
  const ids = searchedIds(data.tables, unsorted(search));
  if (ids.length <= SAMPLE) return ids;
  const uids = JSON.stringify(commonestNames(data).map(({ first }) => first));
  const firsts = new Set(data.tables.workIds([["uid IN (SELECT value FROM json_each(?))", uids]]));
  // Three in a row, or tasks that take turns might never be met.
  const stride = 2 ** Math.ceil(Math.log2((3 * ids.length) / SAMPLE));
  return ids.filter((id, index) => index < 32 || index % stride < 3 || firsts.has(id));
}

function commonestNames({ tables }: IndexedRun): Tallies["names"][] {
  const names = tables.rows<Tallies["names"]>("names").filter(({ count }) => count > 0);
  return names.sort((a, b) => b.count - a.count).slice(0, MAX_NAMES);
}

async function allPoints(data: IndexedRun, search: TaskSearch, x: string, y: string): Promise<TaskPoints> {
  return pointsOf(await fieldRows(data, await listedIds(data, unsorted(search))), x, y);
}
