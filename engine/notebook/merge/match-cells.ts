import { diffArrays } from "diff";
import type { Cell } from "../document/document.ts";

/** Past this many pairs, the changed cells of one stretch are paired in their order. */
const MAX_PAIRS = 10_000;
const MIN_LIKENESS_IF_MOVED = 0.3;

type Matchable = Pick<Cell, "id" | "source">;

/**
 * Which of the known cells each cell of a file is. Percent files and older notebooks have no ids, so it goes by id, then
 * by text, and then by likeness, first among the cells that stand between the same neighbours.
 */
export function matchCells<Known extends Matchable>(known: Known[], read: Cell[]): Map<Cell, Known> {
  const matches = new Map<Cell, Known>();
  const spare = new Map(known.map((cell) => [cell.id, cell]));
  const pair = (cell: Cell, old: Known | undefined): void => {
    if (old && !matches.has(cell) && spare.delete(old.id)) matches.set(cell, old);
  };
  const unmatched = (): Cell[] => read.filter((cell) => !matches.has(cell));
  for (const cell of read) pair(cell, spare.get(cell.id));

  // In their order first, which tells apart cells that have one text.
  const [olds, news] = [[...spare.values()], unmatched()];
  const texts = (cells: Matchable[]): string[] => cells.map(({ source }) => source.trim());
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of diffArrays(texts(olds), texts(news), { maxEditLength: 1000 }) ??
    []) {
    if (!added && !removed) for (let n = 0; n < count; n++) pair(news[newAt + n] as Cell, olds[oldAt + n]);
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  const byText = new Map([...spare.values()].map((old) => [old.source.trim(), old]));
  for (const cell of unmatched()) pair(cell, byText.get(cell.source.trim()));

  // A stretch is named by the matched cell above it.
  const stretches = new Map<Known | undefined, { olds: Known[]; news: Cell[] }>();
  const stretchUnder = (above: Known | undefined): { olds: Known[]; news: Cell[] } => {
    const stretch = stretches.get(above) ?? { olds: [], news: [] };
    stretches.set(above, stretch);
    return stretch;
  };
  let above: Known | undefined;
  for (const old of known) {
    if (spare.has(old.id)) stretchUnder(above).olds.push(old);
    else above = old;
  }
  above = undefined;
  for (const cell of read) {
    if (matches.has(cell)) above = matches.get(cell);
    else stretchUnder(above).news.push(cell);
  }
  for (const { olds, news } of stretches.values()) {
    for (const [cell, old] of likeliestPairs(olds, news, 0)) pair(cell, old);
    // Cells with no word in common are a pair only if they take each other's place.
    if (olds.length === news.length) for (const [n, cell] of news.entries()) pair(cell, olds[n]);
  }
  for (const [cell, old] of likeliestPairs([...spare.values()], unmatched(), MIN_LIKENESS_IF_MOVED))
    pair(cell, old);
  return matches;
}

/** The best first. Likeness is the share of their words that both have. */
function likeliestPairs<Known extends Matchable>(
  olds: Known[],
  news: Cell[],
  least: number,
): [Cell, Known][] {
  if (olds.length * news.length > MAX_PAIRS) return [];
  const wordsOf = ({ source }: Matchable): Set<string> => new Set(source.match(/[\p{L}\p{N}_]+/gu));
  const oldWords = olds.map(wordsOf);
  const scored = news.flatMap((cell) => {
    const words = [...wordsOf(cell)];
    return olds.map((old, n) => {
      const others = oldWords[n] as Set<string>;
      const shared = words.filter((word) => others.has(word)).length;
      return { cell, old, likeness: shared && shared / (words.length + others.size - shared) };
    });
  });
  const alike = scored.filter(({ likeness }) => likeness > least).sort((a, b) => b.likeness - a.likeness);
  return alike.map(({ cell, old }) => [cell, old]);
}
