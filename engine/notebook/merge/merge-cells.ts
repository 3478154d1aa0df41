// Merges a file that another program has written with the open notebook, cell by cell. The open notebook's cells keep
// their identity, since the kernel and the windows' carets know them by it. No text of either side is dropped, unless
// the other side had it and took it out.
import { newCell, type Cell } from "../document/document.ts";
import { mergeLines } from "./merge-text.ts";
import { FileVersions, versionOf, type CellVersion, type Version } from "./versions.ts";

export interface MergeInput {
  /** What the file held when it was last read, and then each that we have saved since. */
  versions: Version[];
  ours: Cell[];
  theirs: Cell[];
  /** A percent file has no outputs, metadata or attachments. */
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

export function mergeCells(input: MergeInput): Merged {
  return new Merge(input).result();
}

class Merge {
  private readonly filed: FileVersions;
  private readonly theirs: Version;
  private readonly ours: Map<string, { cell: Cell; own: CellVersion }>;
  /**
   * A file with no new text was put back on purpose, as by `git restore`. One with some came from an editor, whose copy
   * may be from before our saves.
   */
  private readonly hasNewText: boolean;
  private readonly copies = new Map<Cell, Cell>();
  private fromOlderCopy = false;
  private replacesOurs = false;

  constructor(private readonly input: MergeInput) {
    this.filed = new FileVersions(input.versions, input.isScript);
    for (const [position, id] of this.filed.identify(input.theirs).entries()) {
      const read = input.theirs[position] as Cell;
      // In what was read too, so that our id is no reason to write the cell anew.
      for (const copy of [read, read.stored?.read]) if (copy) copy.id = id;
    }
    this.theirs = versionOf(input.theirs);
    this.ours = new Map(
      versionOf(input.ours).map((own, position) => [
        own.id,
        { cell: input.ours[position] as Cell, own: { ...own, source: this.filed.asFiled(own.source) } },
      ]),
    );
    this.hasNewText = !this.theirs.every((cell) => this.filed.had(cell, "source"));
  }

  result(): Merged {
    const { input, theirs, copies } = this;
    const fromFile = theirs.flatMap((their, position) =>
      this.mergeCell(input.theirs[position] as Cell, their),
    );
    const inFile = new Set(theirs.map(({ id }) => id));
    const kept = [...this.ours.values()].filter(
      ({ cell, own }) => inFile.has(cell.id) || this.stays(cell, own),
    );
    const cells = this.ordered(
      kept.map(({ cell }) => cell),
      fromFile,
    ).flatMap((cell) => [cell, copies.get(cell) ?? []].flat());
    const { fromOlderCopy, replacesOurs } = this;
    return { cells, version: theirs, clashes: [...copies.keys()], fromOlderCopy, replacesOurs };
  }

  /** None, for a cell that was removed here. */
  private mergeCell(read: Cell, their: CellVersion): Cell[] {
    const saved = this.filed.latest.get(their.id);
    const ours = this.ours.get(their.id);
    if (!ours) {
      if (!this.filed.had(their, "source") || !(saved || this.hasNewText)) return [read];
      this.fromOlderCopy ||= !saved;
      return [];
    }
    const { cell, own } = ours;
    const base = saved ?? own;
    if (their.kind !== base.kind) cell.kind = their.kind;
    if (their.source !== base.source && their.source !== own.source) this.mergeText(cell, base, own, their);
    cell.stored = read.stored;
    if (this.input.isScript) return [cell];
    if (cell.kind === "code" && read.kind === "code" && cell !== this.input.running) {
      // Ours may hold more than was saved of them, such as all of a table's rows.
      if (own.outputs === their.outputs) Object.assign(read.stored?.read ?? {}, { outputs: cell.outputs });
      else if (own.outputs === base.outputs) this.takeOutputs(cell, read, own, their);
    }
    const keepsPictures =
      cell.attachments && cell.source !== read.source && cell.source.includes("attachment:");
    const attachments = keepsPictures ? { ...cell.attachments, ...read.attachments } : read.attachments;
    return [Object.assign(cell, { metadata: read.metadata, laterType: read.laterType, attachments })];
  }

  private mergeText(cell: Cell, base: CellVersion, own: CellVersion, their: CellVersion): void {
    const older = this.hasNewText ? this.filed.olderBase(their) : undefined;
    const merged = mergeLines(older ?? base.source, own.source, their.source);
    if (older !== undefined) this.fromOlderCopy = true;
    else if (base.source !== this.filed.first.get(cell.id)?.source) this.replacesOurs = true;
    if (merged === null) this.copies.set(cell, newCell(their.kind, their.source));
    else cell.source = merged;
  }

  /** Unless they are earlier ones, which an editor's copy still had. */
  private takeOutputs(cell: Cell, read: Cell, own: CellVersion, their: CellVersion): void {
    if (this.hasNewText && this.filed.had(their, "outputs")) return;
    if (own.outputs !== this.filed.first.get(cell.id)?.outputs && cell.outputs.length > 0)
      this.replacesOurs = true;
    Object.assign(cell, { outputs: read.outputs, count: read.count });
  }

  /** Of a cell that the file lacks. */
  private stays(cell: Cell, own: CellVersion): boolean {
    const isAs = (version: CellVersion | undefined): boolean =>
      version?.source === own.source && (this.input.isScript || version.outputs === own.outputs);
    if (!isAs(this.filed.latest.get(cell.id)) || cell === this.input.running) return true;
    const first = this.filed.first.get(cell.id);
    const isUnknownToThem = !first && this.hasNewText;
    if (isUnknownToThem) this.fromOlderCopy = true;
    else if (!isAs(first)) this.replacesOurs = true;
    return isUnknownToThem;
  }

  /** In their order if they have moved a cell, and otherwise in ours. */
  private ordered(ours: Cell[], theirs: Cell[]): Cell[] {
    const { versions } = this.input;
    const common = theirs.filter(({ id }) => this.filed.latest.has(id));
    if (keepsOrder(common, versions.at(-1) ?? [])) return interleave(ours, theirs);
    const isOlder = this.hasNewText && versions.some((version) => keepsOrder(common, version));
    this.fromOlderCopy ||= isOlder;
    return isOlder ? interleave(ours, theirs) : interleave(theirs, ours);
  }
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
