import { diffArrays } from "diff";

const MAX_DIFF_MS = 400;
/** Unchanged lines that stay in sight beside a change. */
const CONTEXT = 3;

export interface DiffLine {
  /** From 1. */
  number: number;
  text: string;
}

export interface DiffRow {
  changed: boolean;
  left: DiffLine | null;
  right: DiffLine | null;
}

export interface LineDiff {
  rows: DiffRow[];
  /** Whether the shortest diff took too long to find, so that lines are paired by their position. */
  byPosition: boolean;
}

/** Unchanged rows that are out of sight. */
export interface Fold {
  from: number;
  count: number;
}

/** Line ends and a byte order mark are not compared. */
export function diffRows(leftText: string, rightText: string, timeout = MAX_DIFF_MS): LineDiff {
  const [left, right] = [linesOf(leftText), linesOf(rightText)];
  const rows: DiffRow[] = [];
  let [leftAt, rightAt] = [0, 0];
  const pair = (leftCount: number, rightCount: number): void => {
    for (let n = 0; n < Math.max(leftCount, rightCount); n++) {
      const before = n < leftCount ? lineAt(left, leftAt++) : null;
      const after = n < rightCount ? lineAt(right, rightAt++) : null;
      rows.push({ changed: before?.text !== after?.text, left: before, right: after });
    }
  };
  const changes = diffArrays(left, right, { timeout });
  let [removed, added] = changes ? [0, 0] : [left.length, right.length];
  for (const change of changes ?? []) {
    if (change.removed) removed += change.count;
    else if (change.added) added += change.count;
    else {
      pair(removed, added);
      pair(change.count, change.count);
      [removed, added] = [0, 0];
    }
  }
  pair(removed, added);
  return { rows, byPosition: !changes };
}

/** `opened` holds the `from` of each fold that the user has opened. */
export function foldRows(rows: DiffRow[], opened: ReadonlySet<number>): (DiffRow | Fold)[] {
  const folds: Fold[] = [];
  let start = 0;
  for (let end = 0; end <= rows.length; end++) {
    if (rows[end]?.changed === false) continue;
    const from = start === 0 ? 0 : start + CONTEXT;
    const count = (end === rows.length ? end : end - CONTEXT) - from;
    if (count > 1 && !opened.has(from)) folds.push({ from, count });
    start = end + 1;
  }
  let shown = 0;
  const parts = folds.flatMap((fold) => {
    const before = rows.slice(shown, fold.from);
    shown = fold.from + fold.count;
    return [...before, fold];
  });
  return parts.concat(rows.slice(shown));
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function lineAt(lines: string[], index: number): DiffLine {
  return { number: index + 1, text: lines[index] ?? "" };
}
