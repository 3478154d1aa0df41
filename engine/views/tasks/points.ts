// One field of the listed tasks against another.
import { parseUid } from "../../flow/uid.ts";
import { isPreview, numberIn, textOf } from "./cells.ts";
import { cellAt, type FieldRow } from "./field-index.ts";
import { compareKeys, textKey } from "./field-order.ts";
import type { FieldCell, TaskPoint, TaskPoints } from "./protocol.ts";

const MAX_POINTS = 2000;
/** Of more points than that, one is kept in each cell of this grid. */
const GRID = { x: 96, y: 48 };
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

const FACTS = new Map<string, (row: FieldRow) => number | null>([
  ["number", ({ uid }) => parseUid(uid).number],
  ["cycle", ({ cycle }) => cycle],
  ["seconds", ({ seconds }) => seconds],
]);

/** In the order of x. An axis has numbers or text, whichever more tasks have there, and text takes in the numbers. */
export function pointsOf(rows: FieldRow[], x: string, y: string): TaskPoints {
  const current = rows.filter(({ superseded }) => !superseded);
  const leftOut = { missing: 0, notFinite: 0, superseded: rows.length - current.length };
  const [xs, ys] = [valuesOn(current, x), valuesOn(current, y)];
  const points: TaskPoint[] = [];
  for (const [index, { uid }] of current.entries()) {
    const [across, up] = [xs[index], ys[index]];
    if (across === undefined || up === undefined) leftOut.missing++;
    else if (Number.isNaN(across) || Number.isNaN(up)) leftOut.notFinite++;
    else points.push([uid, across, up]);
  }
  const places = placesOf(points, 1);
  const order = points.map((_, index) => index).sort((a, b) => (places[a] as number) - (places[b] as number));
  return { x, y, points: order.map((index) => points[index] as TaskPoint), total: points.length, leftOut };
}

/** `points` are in the order of x. Outliers stay, and so do the lowest and the highest on each axis. */
export function thinned(points: TaskPoint[]): TaskPoint[] {
  if (points.length <= MAX_POINTS) return points;
  const [xs, ys] = [shares(placesOf(points, 1, true)), shares(placesOf(points, 2))];
  const extremes = [xs.indexOf(0), xs.indexOf(1), ys.indexOf(0), ys.indexOf(1)];
  // Scattered, since the first of each cell would lie at its edge, and together they would draw stripes.
  const lot = (index: number): number => (index * GOLDEN_RATIO) % 1;
  const chosen = new Map<number, number>();
  for (const [index, across] of xs.entries()) {
    const cell = Math.round(across * GRID.x) * (GRID.y + 1) + Math.round((ys[index] as number) * GRID.y);
    const rival = chosen.get(cell);
    if (rival === undefined || lot(index) < lot(rival)) chosen.set(cell, index);
  }
  const kept = new Set([...extremes, ...chosen.values()]);
  return points.filter((_, index) => kept.has(index));
}

/** NaN stands for any number that is not finite. */
function valuesOn(rows: FieldRow[], axis: string): (number | string | undefined)[] {
  const fact = FACTS.get(axis);
  const cells = rows.map((row): FieldCell | undefined => {
    const cell = fact ? fact(row) : cellAt(row, axis);
    return cell === null || isPreview(cell) ? undefined : cell;
  });
  const numbers = cells.map(numberIn);
  const count = (some: unknown[]): number => some.filter((one) => one !== undefined).length;
  if (count(numbers) * 2 < count(cells))
    return cells.map((cell) => (cell === undefined ? cell : textOf(cell)));
  return numbers.map((number, index) =>
    cells[index] === undefined ? undefined : Number.isFinite(number) ? number : NaN,
  );
}

/** A text's place is its rank. */
function placesOf(points: TaskPoint[], axis: 1 | 2, sorted = false): number[] {
  const values = points.map((point) => point[axis]);
  if (typeof values[0] !== "string") return values as number[];
  const keyed = Array.from(
    new Set(values as string[]),
    (text) => [sorted ? "" : textKey(text), text] as const,
  );
  const ranks = new Map(keyed.sort(([a], [b]) => compareKeys(a, b)).map(([, text], rank) => [text, rank]));
  return values.map((text) => ranks.get(text as string) ?? 0);
}

function shares(places: number[]): number[] {
  const [low, high] = [places.reduce((a, b) => Math.min(a, b)), places.reduce((a, b) => Math.max(a, b))];
  return places.map((place) => (place - low) / (high - low || 1));
}
