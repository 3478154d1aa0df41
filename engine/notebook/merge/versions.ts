import { hash } from "node:crypto";
import type { Cell, Output } from "../document/document.ts";
import { writeOutput } from "../files/ipynb.ts";
import { trimmed } from "../files/percent-cell.ts";
import { matchCells } from "./match-cells.ts";
import { lineDistance, mergeLines } from "./merge-text.ts";

/** A cell at one time. `outputs` is a digest. */
export type CellVersion = Pick<Cell, "id" | "kind" | "source"> & { outputs: string };

export type Version = CellVersion[];

const digests = new WeakMap<Output[], string>();

export function versionOf(cells: Cell[]): Version {
  return cells.map(({ id, kind, source, outputs, count }) => {
    const digest =
      digests.get(outputs) ?? hash("sha1", JSON.stringify(outputs.map((one) => writeOutput(one, 0))));
    digests.set(outputs, digest);
    return { id, kind, source, outputs: `${count} ${digest}` };
  });
}

/** What a file has held since it was last read. Another editor's copy may be from any of those times. */
export class FileVersions {
  readonly first: Map<string, CellVersion>;
  readonly latest: Map<string, CellVersion>;
  /** Each cell's distinct versions, the latest last. */
  private readonly pasts = new Map<string, CellVersion[]>();

  constructor(
    versions: Version[],
    private readonly isScript: boolean,
  ) {
    const filed = (cell: CellVersion): CellVersion => ({ ...cell, source: this.asFiled(cell.source) });
    const byId = (version: Version = []): Map<string, CellVersion> =>
      new Map(version.map((cell) => [cell.id, filed(cell)]));
    this.first = byId(versions[0]);
    this.latest = byId(versions.at(-1));
    const seen = new Map<string, CellVersion>();
    for (const cell of versions.flat()) {
      const { source, outputs } = seen.get(cell.id) ?? {};
      if (source !== cell.source || outputs !== cell.outputs)
        this.pasts.set(cell.id, [...this.pastOf(cell.id), filed(cell)]);
      seen.set(cell.id, cell);
    }
  }

  /** A percent file has no blank lines around a cell. */
  asFiled(source: string): string {
    return this.isScript ? trimmed(source) : source;
  }

  had(cell: CellVersion, part: "source" | "outputs"): boolean {
    return this.pastOf(cell.id).some((past) => past[part] === cell[part]);
  }

  /** Our id for each of the file's cells, also by a text that it had earlier or after we removed it. A new one keeps its own. */
  identify(read: Cell[]): string[] {
    const latest = [...this.latest.values()];
    const present = new Set(latest.map(({ source }) => source));
    const earlier = [...this.pasts.values()]
      .flat()
      .filter(({ source }) => source !== "" && !present.has(source));
    const byEarlierText = new Map(earlier.map(({ id, source }) => [source, id]));
    const texts = new Set(read.map(({ source }) => source));
    const taken = new Set([...read, ...latest.filter(({ source }) => texts.has(source))].map(({ id }) => id));
    const named = read.map((cell) => {
      const id = this.pasts.has(cell.id) ? undefined : byEarlierText.get(cell.source);
      if (id === undefined || taken.has(id)) return cell;
      taken.add(id);
      return { ...cell, id };
    });
    const matches = matchCells(
      latest,
      named.filter(({ id }) => this.latest.has(id) || !this.pasts.has(id)),
    );
    return named.map((cell) => (matches.get(cell) ?? cell).id);
  }

  /** The earlier text that this version of a cell must have been made from, if it was not the latest. */
  olderBase({ id, source }: CellVersion): string | undefined {
    const latest = this.latest.get(id)?.source ?? source;
    let nearest = { text: undefined as string | undefined, distance: lineDistance(latest, source) };
    for (const { source: text } of this.pastOf(id).toReversed()) {
      const distance = lineDistance(text, source);
      // If the two would clash, they have seen our line and changed it.
      if (distance < nearest.distance && mergeLines(text, latest, source) !== null)
        nearest = { text, distance };
    }
    return nearest.text;
  }

  private pastOf(id: string): CellVersion[] {
    return this.pasts.get(id) ?? [];
  }
}
