import { diffArrays } from "diff";

/** A diff takes time by the square of this. Past it, all that lies between the common start and end counts as replaced. */
const MAX_EDITS = 1000;

/** The parts `from` to `to` of the base were replaced by `text`. */
interface Hunk {
  from: number;
  to: number;
  text: string;
}

/** Both sets of changes, or null if they touch one line. Lines are not merged within, since `15` and `12` are not `125`. */
export function mergeLines(base: string, ours: string, theirs: string): string | null {
  const lines = (text: string): string[] => (text === "" ? [] : `${text}\n`.split(/(?<=\n)/));
  return merge(lines(base), lines(ours), lines(theirs), false)?.replace(/\n$/, "") ?? null;
}

/** For two who type at once. Null if both replaced the same characters. At one spot ours goes first, where its caret is. */
export function mergeTyping(base: string, ours: string, theirs: string): string | null {
  return merge(Array.from(base), Array.from(ours), Array.from(theirs), true);
}

function merge(base: string[], ours: string[], theirs: string[], sharesSpots: boolean): string | null {
  const hunks = [...hunksOf(base, ours), ...hunksOf(base, theirs)].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );
  let merged = "";
  let last: Hunk = { from: -1, to: 0, text: "" };
  for (const hunk of hunks) {
    const isSamePlace = hunk.from === last.from && hunk.to === last.to;
    if (isSamePlace && hunk.text === last.text) continue;
    const bothDelete = sharesSpots && hunk.text === "" && last.text === "";
    if ((hunk.from < last.to && !bothDelete) || (isSamePlace && !sharesSpots)) return null;
    merged += base.slice(last.to, hunk.from).join("") + hunk.text;
    last = { ...hunk, to: Math.max(hunk.to, last.to) };
  }
  return merged + base.slice(last.to).join("");
}

function hunksOf(base: string[], changed: string[]): Hunk[] {
  const most = Math.min(base.length, changed.length);
  let [head, tail] = [0, 0];
  while (head < most && base[head] === changed[head]) head++;
  while (tail < most - head && base.at(-1 - tail) === changed.at(-1 - tail)) tail++;
  const [before, after] = [base.slice(head, base.length - tail), changed.slice(head, changed.length - tail)];
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ from: head, to: head + before.length, text: after.join("") }];
  const hunks: Hunk[] = [];
  let at = head;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && hunks.at(-1)?.to !== at) hunks.push({ from: at, to: at, text: "" });
    const hunk = hunks.at(-1) as Hunk;
    if (added) hunk.text += value.join("");
    else at += value.length;
    if (removed) hunk.to = at;
  }
  return hunks;
}

/** How many lines are in one text and not in the other. */
export function lineDistance(a: string, b: string): number {
  const counts = new Map<string, number>();
  for (const line of a.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of b.split("\n")) counts.set(line, (counts.get(line) ?? 0) - 1);
  return [...counts.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}
