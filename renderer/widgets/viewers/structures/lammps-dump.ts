import { cartesian, cellOf } from "./cell.ts";
import { symbolOfLabel, symbolOfMass } from "./elements.ts";
import { typeName, type Cell, type Frame, type Structures, type Vector } from "./frame.ts";
import { Lines, numberOf, wordsOf } from "./lines.ts";

export const BY_MASS = "The elements are inferred from the masses.";

interface Box {
  cell: Cell;
  origin: Vector;
}

/** The text of `dump atom` and `dump custom`. */
export function parseLammpsDump(text: string): Structures {
  const lines = new Lines(text);
  const inferred = new Set<string>();
  const { frames, notes } = lines.frames(() => readFrame(lines, inferred), { alwaysEndsLines: true });
  return { frames, notes: [...inferred, ...notes], unit: unitOf(/^ITEM: UNITS\n(\w+)/.exec(text)?.[1]) };
}

/** For LAMMPS's style of units. */
export function unitOf(style: string | undefined): Structures["unit"] {
  return style === "metal" || style === "real" ? "Å" : null;
}

function readFrame(lines: Lines, notes: Set<string>): Frame {
  let caption: string | undefined;
  let count: number | undefined;
  let box: Box | undefined;
  for (;;) {
    lines.skipBlank();
    const item = /^ITEM: (.*)/.exec(lines.next("ITEM: ATOMS"))?.[1]?.trim();
    if (item === undefined) throw lines.unexpected("an ITEM:");
    if (item.startsWith("ATOMS")) {
      if (count === undefined || !box) throw lines.unexpected("NUMBER OF ATOMS and BOX BOUNDS before it");
      return { ...readAtoms(lines, wordsOf(item).slice(1), count, box, notes), ...box, caption };
    }
    if (item.startsWith("BOX BOUNDS")) box = readBox(lines, item);
    else if (item === "NUMBER OF ATOMS")
      count = lines.wholeNumber(lines.words(item)[0], "the number of atoms");
    else if (item === "TIMESTEP") caption = `timestep ${lines.next(item).trim()}`;
    else if (item === "UNITS" || item === "TIME") lines.next(item);
    else throw lines.unexpected("an item of a dump of atoms");
  }
}

function readBox(lines: Lines, item: string): Box {
  const isGeneral = item.includes("abc origin");
  const row = (): number[] => {
    const words = lines.words("the box's bounds");
    const length = isGeneral ? 4 : item.includes("xy") ? 3 : 2;
    return Array.from({ length }, (_, n) => lines.number(words[n], `${length} numbers for the box`));
  };
  const rows = [row(), row(), row()] as const;
  if (isGeneral)
    return { cell: rows.map((one) => one.slice(0, 3)) as Cell, origin: rows.map((one) => one[3]) as Vector };
  const [[xlo = 0, xhi = 0, xy = 0], [ylo = 0, yhi = 0, xz = 0], [zlo = 0, zhi = 0, yz = 0]] = rows;
  // A dump gives the bounds of the upright box around a tilted one.
  const origin: Vector = [xlo - Math.min(0, xy, xz, xy + xz), ylo - Math.min(0, yz), zlo];
  const [x, y] = [xhi - Math.max(0, xy, xz, xy + xz) - origin[0], yhi - Math.max(0, yz) - origin[1]];
  const cell = cellOf([x, 0, 0, xy, y, 0, xz, yz, zhi - zlo]);
  if (!cell) throw lines.unexpected("the bounds of a box that has a size");
  return { cell, origin };
}

function readAtoms(
  lines: Lines,
  columns: string[],
  count: number,
  { cell, origin }: Box,
  notes: Set<string>,
): Pick<Frame, "species" | "positions"> {
  const suffix = ["", "s", "u", "su"].find(
    (one) => columns.includes(`x${one}`) && columns.includes(`y${one}`),
  );
  if (suffix === undefined)
    throw lines.unexpected("the columns x and y, or xs, xu or xsu", columns.join(" "));
  const [x = -1, y = -1, z = -1, id = -1, type = -1, element = -1, mass = -1] = [
    ...["x", "y", "z"].map((axis) => axis + suffix),
    "id",
    "type",
    "element",
    "mass",
  ].map((name) => columns.indexOf(name));
  if (z < 0) notes.add("The dump has no z, which is taken as 0.");
  const speciesOf = (words: string[]): string => {
    const label = words[element];
    if (label !== undefined) return symbolOfLabel(label) ?? label;
    const weighed = mass < 0 ? undefined : symbolOfMass(numberOf(words[mass]));
    if (weighed) notes.add(BY_MASS);
    return weighed ?? typeName(words[type] ?? "unknown");
  };
  const atoms: { id: number; species: string; position: Vector }[] = [];
  for (let atom = 1; atom <= count; atom++) {
    const words = lines.words(`atom ${atom} of ${count}`);
    if (words.length !== columns.length)
      throw lines.unexpected(`${columns.length} columns for atom ${atom} of ${count}`);
    const given = lines.vector([words[x], words[y], words[z] ?? "0"]);
    const position = suffix.startsWith("s") ? cartesian(given, cell, origin) : given;
    atoms.push({ id: Number(words[id] ?? atom), species: speciesOf(words), position });
  }
  if (element >= 0 && atoms.every(({ species }) => species === "C"))
    notes.add("LAMMPS calls every atom C unless dump_modify names the elements.");
  atoms.sort((a, b) => a.id - b.id);
  return { species: atoms.map(({ species }) => species), positions: atoms.map(({ position }) => position) };
}
