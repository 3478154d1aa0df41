// What the window needs to know of each field to make a column of it, and which of them are worth their room.
import { isPreview, numberIn, textOf } from "./cells.ts";
import { cellAt, pathsOf, type FieldRow } from "./field-index.ts";
import { notationFor } from "./notation.ts";
import type { FieldCell, FieldColumn } from "./protocol.ts";

const MAX_COLUMNS = 300;
const MAX_STRAY_TEXT = 12;
/** The parts of a command's result that its details show better. */
export const PRINTED = /^result\.(stdout|stderr|exitCode|exit_code|outputs)$/;

interface Candidate {
  column: FieldColumn;
  /** Of each row, as text. */
  texts: (string | undefined)[];
  /** How many rows have it. */
  count: number;
  varies: boolean;
}

/** The arguments come first, each in the order in which tasks first had it. */
export function columnsOf(rows: FieldRow[]): FieldColumn[] {
  const found = pathsOf(rows).slice(0, MAX_COLUMNS);
  const paths = [...found.filter(isArgument), ...found.filter((path) => !isArgument(path))];
  const labels = labelsOf(paths);
  const candidates = paths.map((path) =>
    candidate(
      path,
      labels.get(path) ?? path,
      rows.map((row) => cellAt(row, path)),
    ),
  );
  for (const [rank, { column }] of ranked(candidates).entries()) column.rank = rank;
  return candidates.map(({ column }) => column);
}

export function isArgument(path: string): boolean {
  return path.startsWith("args");
}

/** The shortest end of each path that no other has. */
export function labelsOf(paths: string[]): Map<string, string> {
  const ends = (path: string): string[] => {
    const dots = [...path.matchAll(/\["(?:\\.|[^"\\])*"\]|\./g)].filter(([part]) => part === ".");
    return [...dots.map(({ index }) => path.slice(index + 1)).reverse(), path];
  };
  const uses = new Map<string, number>();
  for (const end of paths.flatMap(ends)) uses.set(end, (uses.get(end) ?? 0) + 1);
  return new Map(paths.map((path) => [path, ends(path).find((end) => uses.get(end) === 1) ?? path]));
}

function candidate(path: string, label: string, all: (FieldCell | undefined)[]): Candidate {
  const cells = all.filter((cell) => cell !== undefined);
  const numbers = cells.flatMap((cell) => numberIn(cell) ?? []);
  const previews = cells.filter(isPreview).length;
  const others = cells.filter((cell) => cell !== null).length - numbers.length - previews;
  const kind =
    numbers.length > 0 && numbers.length >= others
      ? "number"
      : others > 0 || previews === 0
        ? "text"
        : "preview";
  const notation = notationFor(numbers);
  const written = (cell: FieldCell): string => {
    const number = numberIn(cell);
    // A stray text must not widen a column of numbers.
    if (number === undefined) return textOf(cell).slice(0, kind === "number" ? MAX_STRAY_TEXT : undefined);
    if (/^-?\d{16,}$/.test(textOf(cell))) return textOf(cell);
    return notation.exponent ? number.toExponential(notation.digits) : number.toFixed(notation.digits);
  };
  const width = Math.max(...cells.map((cell) => written(cell).length));
  const texts = all.map((cell) => (cell === undefined ? undefined : textOf(cell)));
  const varies = new Set(cells.map(textOf)).size > 1;
  return { column: { path, label, kind, notation, width, rank: null }, texts, count: cells.length, varies };
}

/** Arguments and results take turns, those of the commonest task first. A copy of another column adds nothing. */
function ranked(candidates: Candidate[]): Candidate[] {
  const seen = new Set<string>();
  const distinct = candidates.filter(({ column, texts, varies }) => {
    const content = JSON.stringify(texts);
    if (PRINTED.test(column.path) || (varies && seen.has(content))) return false;
    seen.add(content);
    return true;
  });
  const telling = distinct.some(({ varies }) => varies) ? distinct.filter(({ varies }) => varies) : distinct;
  const most = Math.max(...telling.map(({ count }) => count));
  const inTurn = (some: Candidate[]): Candidate[] => {
    const sorted = some.toSorted((a, b) => b.count - a.count);
    const args = sorted.filter(({ column }) => isArgument(column.path));
    const results = sorted.filter(({ column }) => !isArgument(column.path));
    results.sort((a, b) => Number(b.column.kind === "number") - Number(a.column.kind === "number"));
    return sorted.flatMap((_, turn) => [args[turn], results[turn]].filter((one) => one !== undefined));
  };
  // Rows that have none of the columns show their values in a line of their own.
  const lead = telling.find(({ count }) => count === most);
  const ofLead = telling.filter(
    ({ texts, count }) =>
      texts.filter((text, row) => text !== undefined && lead?.texts[row] !== undefined).length > count / 2,
  );
  const scalars = inTurn(ofLead.filter(({ column }) => column.kind !== "preview"));
  const hasArgument = scalars.some(({ column }) => isArgument(column.path));
  const previews = ofLead.filter(
    ({ column }) =>
      column.kind === "preview" && (scalars.length === 0 || (!hasArgument && isArgument(column.path))),
  );
  return [...scalars, ...inTurn(previews)];
}
