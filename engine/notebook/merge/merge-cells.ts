// Merges a file that another program has written with the open notebook, cell by cell. The open notebook's cells keep
// their identity, since the kernel and the windows' carets know them by it. No text of either side is dropped, unless
// the other side had it and took it out.
import { hash } from "node:crypto";
import { newCell, type Cell, type Output } from "../document/document.ts";
import { writeOutput } from "../files/ipynb.ts";
import { trimmed } from "../files/percent-cell.ts";
import { matchCells } from "./match-cells.ts";
import { lineDistance, mergeLines } from "./merge-text.ts";

/** A notebook's cells at one time. `outputs` is a digest. */
export type Version = (Pick<Cell, "id" | "kind" | "source"> & { outputs: string })[];

export interface MergeInput {
  /** What the file held when it was last read, and then each that we have saved since. */
  versions: Version[];
  ours: Cell[];
  theirs: Cell[];
  /** A percent file has no outputs, and no blank lines around a cell. */
  isScript: boolean;
  running: Cell | undefined;
}

export interface Merged {
  cells: Cell[];
  /** The file's cells, under our ids. */
  version: Version;
  /** The file was written from an earlier copy. What that lacked is still in `cells`. */
  fromOlderCopy: boolean;
  /** The cells that both sides changed in one line. Theirs is a new cell under each. */
  clashes: Cell[];
  /** The file took away text or outputs that were made here. */
  replacesOurs: boolean;
}

const digests = new WeakMap<Output[], string>();

export function versionOf(cells: Cell[]): Version {
  return cells.map(({ id, kind, source, outputs, count }) => {
    const digest =
      digests.get(outputs) ?? hash("sha1", JSON.stringify(outputs.map((one) => writeOutput(one, 0))));
    digests.set(outputs, digest);
    return { id, kind, source, outputs: `${count} ${digest}` };
  });
}

type Past = Version[number];

export function mergeCells({ versions, ours, theirs, isScript, running }: MergeInput): Merged {
  const base = versions.at(-1) ?? [];
  const saved = new Map(base.map((cell) => [cell.id, cell]));
  const lastRead = new Map(versions[0]?.map((cell) => [cell.id, cell]));
  const pasts = new Map<string, Past[]>();
  for (const cell of versions.flat()) {
    const past = pasts.get(cell.id) ?? [];
    if (past.at(-1)?.source !== cell.source || past.at(-1)?.outputs !== cell.outputs) past.push(cell);
    pasts.set(cell.id, past);
  }
  const asFiled = (source: string): string => (isScript ? trimmed(source) : source);
  const ids = identify(theirs, base, pasts, asFiled);
  const version = versionOf(theirs).map((cell, n) => ({
    ...cell,
    id: ids.get(theirs[n] as Cell) ?? cell.id,
  }));
  const wasSaved = ({ id, source }: Past): boolean =>
    pasts.get(id)?.some((past) => asFiled(past.source) === source) ?? false;
  // A file with no new text was put back on purpose, as by `git restore`. One with some came from an editor, whose
  // copy may be from before our saves.
  const hasNewText = !version.every(wasSaved);

  const live = new Map(ours.map((cell) => [cell.id, cell]));
  const now = new Map(versionOf(ours).map((cell) => [cell.id, cell]));
  const result = { fromOlderCopy: false, replacesOurs: false };
  const copies = new Map<Cell, Cell>();

  const mergeText = (cell: Cell, their: Past, before: Past): void => {
    if (their.kind !== before.kind) cell.kind = their.kind;
    if (their.source === asFiled(before.source) || their.source === asFiled(cell.source)) return;
    const older = hasNewText ? olderText(pasts.get(cell.id) ?? [], before, their.source, asFiled) : undefined;
    const merged = mergeLines(older ?? asFiled(before.source), asFiled(cell.source), their.source);
    if (older !== undefined) result.fromOlderCopy = true;
    else if (before.source !== lastRead.get(cell.id)?.source) result.replacesOurs = true;
    if (merged === null) copies.set(cell, newCell(their.kind, their.source));
    else cell.source = merged;
  };

  const mergeOutputs = (cell: Cell, read: Cell, their: Past, before: Past): void => {
    const own = now.get(cell.id)?.outputs;
    if (cell.kind !== "code" || read.kind !== "code" || cell === running) return;
    const isOld = hasNewText && pasts.get(cell.id)?.some(({ outputs }) => outputs === their.outputs);
    if (own !== their.outputs && (own !== before.outputs || isOld)) return;
    // Ours may hold more than was saved of them, such as all of a table's rows.
    if (own === their.outputs) return void Object.assign(read.stored?.read ?? {}, { outputs: cell.outputs });
    if (own !== lastRead.get(cell.id)?.outputs && cell.outputs.length > 0) result.replacesOurs = true;
    Object.assign(cell, { outputs: read.outputs, count: read.count });
  };

  const fromFile = theirs.flatMap((read, n): Cell[] => {
    const their = version[n] as Past;
    const { id } = their;
    // So that our id is no reason to write the cell anew.
    for (const copy of [read, read.stored?.read]) if (copy) copy.id = id;
    const cell = live.get(id);
    if (!cell) {
      const isRemovedHere = wasSaved(their) && (saved.has(id) || hasNewText);
      if (isRemovedHere && !saved.has(id)) result.fromOlderCopy = true;
      return isRemovedHere ? [] : [read];
    }
    const before = saved.get(id) ?? (now.get(id) as Past);
    mergeText(cell, their, before);
    if (!isScript) mergeOutputs(cell, read, their, before);
    const { stored, metadata, attachments, laterType } = read;
    Object.assign(cell, isScript ? { stored } : { stored, metadata, laterType });
    if (attachments) cell.attachments = { ...cell.attachments, ...attachments };
    else if (!isScript && !cell.source.includes("attachment:")) cell.attachments = undefined;
    return [cell];
  });

  const inFile = new Set(version.map(({ id }) => id));
  const kept = ours.filter((cell) => {
    const [before, own] = [saved.get(cell.id), now.get(cell.id) as Past];
    if (inFile.has(cell.id)) return true;
    if (!before || before.source !== own.source || cell === running) return true;
    if (!isScript && before.outputs !== own.outputs) return true;
    const first = lastRead.get(cell.id);
    const isUnknownToThem = !first && hasNewText;
    if (isUnknownToThem) result.fromOlderCopy = true;
    else if (first?.source !== own.source || first.outputs !== own.outputs) result.replacesOurs = true;
    return isUnknownToThem;
  });
  const common = fromFile.filter(({ id }) => saved.has(id));
  const isOlderOrder =
    hasNewText && !keepsOrder(common, base) && versions.some((one) => keepsOrder(common, one));
  if (isOlderOrder) result.fromOlderCopy = true;
  const ordered =
    isOlderOrder || keepsOrder(common, base) ? interleave(kept, fromFile) : interleave(fromFile, kept);
  const cells = ordered.flatMap((cell) => [cell, copies.get(cell) ?? []].flat());
  return { cells, version, clashes: [...copies.keys()], ...result };
}

/** Our id for each of the file's cells that we know, also by a text that it had earlier or after we removed it. */
function identify(
  theirs: Cell[],
  base: Version,
  pasts: Map<string, Past[]>,
  asFiled: (source: string) => string,
): Map<Cell, string> {
  const [present, texts] = [new Set(base.map(({ source }) => asFiled(source))), new Map<string, string>()];
  for (const { id, source } of [...pasts.values()].flat())
    if (source.trim() !== "" && !present.has(asFiled(source))) texts.set(asFiled(source), id);
  const stillThere = new Set(theirs.map(({ source }) => source));
  const taken = new Set(theirs.map(({ id }) => id));
  for (const { id, source } of base) if (stillThere.has(asFiled(source))) taken.add(id);
  const ids = new Map<Cell, string>();
  for (const cell of theirs) {
    const id = pasts.has(cell.id) ? cell.id : texts.get(cell.source);
    if (id === undefined || (id !== cell.id && taken.has(id))) continue;
    taken.add(id);
    ids.set(cell, id);
  }
  const named = theirs.map((cell) => ({ ...cell, id: ids.get(cell) ?? cell.id }));
  const removed = (cell: Cell): boolean => pasts.has(cell.id) && !base.some(({ id }) => id === cell.id);
  const matches = matchCells(
    base,
    named.filter((cell) => !removed(cell)),
  );
  for (const [n, cell] of named.entries()) ids.set(theirs[n] as Cell, matches.get(cell)?.id ?? cell.id);
  return ids;
}

/** The earlier text of a cell that the other side must have started from, if it was not the latest. */
function olderText(
  pasts: Past[],
  latest: Past,
  theirs: string,
  asFiled: (source: string) => string,
): string | undefined {
  let nearest = {
    text: undefined as string | undefined,
    distance: lineDistance(asFiled(latest.source), theirs),
  };
  for (const text of pasts.map(({ source }) => asFiled(source)).reverse()) {
    const distance = lineDistance(text, theirs);
    // If the two would clash, they have seen our line and changed it.
    if (distance < nearest.distance && mergeLines(text, asFiled(latest.source), theirs) !== null)
      nearest = { text, distance };
  }
  return nearest.text;
}

/** Whether the version has all these cells, in this order. */
function keepsOrder(cells: Cell[], version: Version): boolean {
  const positions = new Map(version.map(({ id }, position) => [id, position]));
  const found = cells.map(({ id }) => positions.get(id) ?? -1);
  return found.every((position, n) => position > (found[n - 1] ?? -1));
}

/** The cells of `order`, with each that only `others` has under the cell that it follows there. */
function interleave(order: Cell[], others: Cell[]): Cell[] {
  const under = new Map<Cell | undefined, Cell[]>([undefined, ...order].map((cell) => [cell, []]));
  let above: Cell | undefined;
  for (const cell of others) {
    if (under.has(cell)) above = cell;
    else under.get(above)?.push(cell);
  }
  return [...under].flatMap(([cell, extra]) => (cell ? [cell, ...extra] : extra));
}
