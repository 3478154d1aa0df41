import type { Column, Table } from "../table/table.ts";

const MAX_POINTS = 4000;
/** Stands for the rows' numbers. */
export const ROW = "";

/** What is undefined follows from the table. Columns go by name, so that a choice holds for the next file. */
export interface PlotChoices {
  x?: string;
  ys?: string[];
  log?: boolean;
}

export type Point = [x: number, y: number];

export interface Series {
  name: string;
  /** A y of NaN is a gap. */
  points: Point[];
  /** Rows that have no place on the axes. */
  leftOut: number;
  thinned: boolean;
}

/** The numeric columns, each under a name of its own. */
export function plottable({ columns }: Table): Map<string, Column> {
  const named = new Map<string, Column>();
  for (const [position, column] of columns.entries()) {
    const isTaken = column.label === ROW || named.has(column.label);
    if (column.numeric)
      named.set(isTaken ? `${column.label} (column ${position + 1})`.trim() : column.label, column);
  }
  return named;
}

function numberAt(column: Column, row: number): number {
  const value = column.value(row);
  return value === null || typeof value === "string" ? NaN : Number(value);
}

/** Whether it rises or falls throughout, as a step or a time does. Only then do lines join the points. */
export function isOrdered(column: Column, rowCount: number): boolean {
  let [last, direction] = [NaN, 0];
  for (let row = 0; row < rowCount; row++) {
    const value = numberAt(column, row);
    const sign = Math.sign(value - last);
    if (sign === 0 || sign * direction < 0) return false;
    direction ||= sign || 0;
    if (!Number.isNaN(value)) last = value;
  }
  return true;
}

/** The user's columns, as far as this table has them. Otherwise its first against its second, or against the row. */
export function chosenColumns(
  columns: Map<string, Column>,
  rowCount: number,
  choices: PlotChoices,
): { x: string; ys: string[] } {
  const [first] = columns;
  const usual = first && columns.size > 1 && isOrdered(first[1], rowCount) ? first[0] : ROW;
  const x = choices.x !== undefined && (choices.x === ROW || columns.has(choices.x)) ? choices.x : usual;
  const ys = choices.ys?.filter((name) => columns.has(name)) ?? [];
  return { x, ys: ys.length > 0 ? ys : [...columns.keys()].filter((name) => name !== x).slice(0, 1) };
}

/** A long series keeps the lowest and the highest point of each stretch of rows, so no spike is lost. */
export function seriesOf(name: string, x: Column, y: Column, rowCount: number, log: boolean): Series {
  const stretch = rowCount > MAX_POINTS ? Math.ceil((2 * rowCount) / MAX_POINTS) : 1;
  const series: Series = { name, points: [], leftOut: 0, thinned: stretch > 1 };
  for (let from = 0; from < rowCount; from += stretch) {
    const points: Point[] = [];
    for (let row = from; row < Math.min(from + stretch, rowCount); row++) {
      const point: Point = [numberAt(x, row), numberAt(y, row)];
      if (point.every(Number.isFinite) && (!log || point[1] > 0)) points.push(point);
      else series.leftOut++;
    }
    if (points.length === 0) series.points.push([NaN, NaN]);
    else {
      const low = points.reduce((a, b) => (b[1] < a[1] ? b : a));
      const high = points.reduce((a, b) => (b[1] >= a[1] ? b : a));
      series.points.push(...points.filter((point) => point === low || point === high));
    }
  }
  return series;
}
