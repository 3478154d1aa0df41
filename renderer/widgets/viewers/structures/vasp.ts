import { cartesian, volumeOf } from "./cell.ts";
import { symbolOfLabel } from "./elements.ts";
import { typeName, type Cell, type Frame, type Structures, type Vector } from "./frame.ts";
import { Lines, numberOf, wordsOf } from "./lines.ts";

/** XDATCAR's line before each frame. */
const CONFIGURATION = /^\s*(direct|cartesian)\s+configuration/i;

interface Header {
  cell: Cell;
  /** Applies to Cartesian positions too. */
  scaling: Cell;
  /** Each species, and how many atoms it has. */
  groups: [string, number][];
  notes: string[];
}

/** POSCAR, CONTCAR and XDATCAR. */
export function parseVasp(text: string): Structures {
  const lines = new Lines(text);
  let header = readHeader(lines);
  const { notes } = header;
  if (!CONFIGURATION.test(lines.peek())) {
    if (/^\s*s/i.test(lines.peek())) lines.next("Selective dynamics");
    // Velocities may follow.
    return { frames: [readPositions(lines, header)], notes, unit: "Å" };
  }
  const read = lines.frames(
    () => {
      // Where the cell changes, each frame has a header.
      if (!CONFIGURATION.test(lines.peek())) header = readHeader(lines);
      return readPositions(lines, header);
    },
    { alwaysEndsLines: true },
  );
  return { frames: read.frames, notes: [...notes, ...read.notes], unit: "Å" };
}

function readHeader(lines: Lines): Header {
  const title = lines.next("the title");
  const factors = lines.words("the scale");
  const scale = lines.number(factors[0], "the scale");
  const hasThree = !Number.isNaN(numberOf(factors[1]) + numberOf(factors[2]));
  const each = hasThree ? lines.vector(factors) : null;
  if (scale === 0 || each?.some((factor) => factor <= 0))
    throw lines.unexpected("a scale or a negative volume");
  const vector = (): Vector => lines.vector(lines.words("a lattice vector"), 0, "a lattice vector");
  const vectors: Cell = [vector(), vector(), vector()];
  if (volumeOf(vectors) === 0) throw lines.unexpected("a lattice vector that gives the cell a volume");
  const uniform = scale < 0 ? Math.cbrt(-scale / volumeOf(vectors)) : scale;
  const [x, y, z] = each ?? [uniform, uniform, uniform];
  const scaling: Cell = [
    [x, 0, 0],
    [0, y, 0],
    [0, 0, z],
  ];
  return {
    cell: vectors.map((one) => cartesian(one, scaling)) as Cell,
    scaling,
    ...readGroups(lines, title),
  };
}

function readGroups(lines: Lines, title: string): Pick<Header, "groups" | "notes"> {
  const expected = "the number of atoms of each species";
  const words = (): string[] => wordsOf(lines.next(expected).replace(/[!#].*/, ""));
  // VASP wraps both lists after 20 species.
  const labels: string[] = [];
  while (/^\s*[a-z]/i.test(lines.peek())) labels.push(...words());
  const counts: number[] = [];
  do counts.push(...words().map((word) => lines.wholeNumber(word, expected)));
  while (counts.length < labels.length);
  if (counts.length === 0 || (labels.length > 0 && counts.length > labels.length))
    throw lines.unexpected(expected);
  const groups = (names: string[]): Header["groups"] =>
    counts.map((count, n) => [names[n] ?? typeName(n + 1), count]);
  if (labels.length > 0)
    return { groups: groups(labels.map((label) => symbolOfLabel(label) ?? label)), notes: [] };
  // VASP 4 names no elements, but by custom the title does.
  const titled = wordsOf(title);
  return titled.length === counts.length && titled.every((word) => symbolOfLabel(word) === word)
    ? { groups: groups(titled), notes: ["The elements are taken from the title line."] }
    : { groups: groups([]), notes: ["The file names no elements."] };
}

function readPositions(lines: Lines, { cell, scaling, groups }: Header): Frame {
  const mode = lines.next("Direct or Cartesian");
  if (!/^\s*([a-z]|$)/i.test(mode)) throw lines.unexpected("Direct or Cartesian");
  const basis = /^\s*[ck]/i.test(mode) ? scaling : cell;
  const total = groups.reduce((sum, [, count]) => sum + count, 0);
  const frame: Frame = { species: [], positions: [], cell };
  for (const [name, count] of groups) {
    for (let n = 0; n < count; n++) {
      frame.species.push(name);
      frame.positions.push(
        cartesian(lines.vector(lines.words(`atom ${frame.species.length} of ${total}`)), basis),
      );
    }
  }
  return frame;
}
