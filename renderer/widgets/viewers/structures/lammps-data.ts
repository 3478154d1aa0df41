import { FormatError } from "../formats/format-error.ts";
import { cellOf } from "./cell.ts";
import { symbolOfLabel, symbolOfMass } from "./elements.ts";
import { typeName, type Frame, type Structures, type Vector } from "./frame.ts";
import { BY_MASS, unitOf } from "./lammps-dump.ts";
import { Lines, wordsOf } from "./lines.ts";

/** The columns of an atom's type and of its x, and their number without image flags. */
type Style = [type: number, x: number, width: number];

const MOLECULAR: Style = [2, 3, 6];
const STYLES = new Map<string, Style>([
  ["atomic", [1, 2, 5]],
  ["charge", [1, 3, 6]],
  ["molecular", MOLECULAR],
  ["bond", MOLECULAR],
  ["angle", MOLECULAR],
  ["full", [2, 4, 7]],
  ["sphere", [1, 4, 7]],
]);

const BOX_KEYWORD = /^(([xyz])lo \2hi|xy xz yz|[abc]vec|abc origin)$/;

/** The numbers of each header line, by its keyword. */
type Header = Map<string, number[]>;

interface Atom {
  id: number;
  type: string;
  position: Vector;
}

/** What `read_data` reads. Atoms stay where the file has them, whatever their image flags. */
export function parseLammpsData(text: string): Structures {
  const lines = new Lines(text);
  const units = /units = (\w+)/.exec(lines.next("the title"))?.[1];
  const header = readHeader(lines);
  const [[count] = [], [types] = []] = [header.get("atoms"), header.get("atom types")];
  if (count === undefined || types === undefined)
    throw new FormatError("This is no LAMMPS data file: its header does not count atoms and atom types.");
  const names = new Map<string, string>();
  const notes = new Set<string>();
  let atoms: Atom[] | undefined;
  while (!lines.atEnd) {
    const [section, hint] = uncommented(lines.next("a section"));
    if (section === "Atoms") atoms = readAtoms(lines, count, types, hint);
    if (section !== "Masses" && section !== "Atom Type Labels") continue;
    lines.skipBlank();
    for (let n = 0; n < types; n++) {
      const [entry, comment] = uncommented(lines.next(`the last of the ${section}`));
      const [type = "", value = ""] = wordsOf(entry);
      // A force field's names mislead: its CA is carbon. So a name counts only when spelled as a symbol is.
      const label = section === "Masses" ? (wordsOf(comment)[0] ?? "") : value;
      const weighed = section === "Masses" && units !== "lj" && symbolOfMass(lines.number(value, "a mass"));
      const name = weighed || (symbolOfLabel(label) === label ? label : undefined);
      if (weighed && weighed !== label && weighed !== names.get(type)) notes.add(BY_MASS);
      if (name) names.set(type, name);
    }
  }
  if (!atoms) throw new FormatError("The file has no Atoms section.");
  const species = atoms.map(
    ({ type }) => names.get(type) ?? (symbolOfLabel(type) === type ? type : typeName(type)),
  );
  const frame = { species, positions: atoms.map(({ position }) => position), ...boxOf(header) };
  return { frames: [frame], notes: [...notes], unit: unitOf(units) };
}

function uncommented(line: string): [content: string, comment: string] {
  const [content = "", comment = ""] = line.split("#");
  return [content.trim(), comment.trim()];
}

function readHeader(lines: Lines): Header {
  const header: Header = new Map();
  while (!lines.atEnd && !/^\s*[a-z]/i.test(lines.peek())) {
    const words = wordsOf(uncommented(lines.next("the header"))[0]);
    const keyword = words.findIndex((word) => /^[a-z]/i.test(word));
    const numbers = words.slice(0, Math.max(0, keyword)).map((word) => lines.number(word, "a number"));
    const name = words.slice(keyword).join(" ");
    // Any other line is a count. A box's line that was passed over would give a wrong cell.
    if (numbers.length > 1 && !BOX_KEYWORD.test(name))
      throw lines.unexpected('a keyword of the box, such as "xlo xhi" or "xy xz yz"', name);
    header.set(name, numbers);
  }
  return header;
}

function boxOf(header: Header): Pick<Frame, "cell" | "origin"> {
  const numbers = (keyword: string, usual: number[]): number[] => {
    const given = header.get(keyword) ?? usual;
    if (given.length !== usual.length)
      throw new FormatError(`The header's ${keyword} needs ${usual.length} numbers.`);
    return given;
  };
  if (header.has("avec")) {
    const vectors = ["avec", "bvec", "cvec"].flatMap((keyword) => numbers(keyword, [0, 0, 0]));
    return { cell: cellOf(vectors), origin: numbers("abc origin", [0, 0, 0]) as Vector };
  }
  const [xlo = 0, xhi = 0, ylo = 0, yhi = 0, zlo = 0, zhi = 0] = ["x", "y", "z"].flatMap((axis) =>
    numbers(`${axis}lo ${axis}hi`, [-0.5, 0.5]),
  );
  const [xy = 0, xz = 0, yz = 0] = numbers("xy xz yz", [0, 0, 0]);
  return { cell: cellOf([xhi - xlo, 0, 0, xy, yhi - ylo, 0, xz, yz, zhi - zlo]), origin: [xlo, ylo, zlo] };
}

function readAtoms(lines: Lines, count: number, types: number, hint: string): Atom[] {
  // An accelerated style, such as atomic/kk, has the plain one's columns.
  const named = /^[a-z]+/.exec(hint)?.[0];
  if (named && !STYLES.has(named))
    throw lines.unexpected(`one of the styles ${[...STYLES.keys()].join(", ")}`, hint);
  const candidates = named ? [named] : ["atomic", "charge", "molecular", "full"];
  let styles = candidates.map((name) => STYLES.get(name) as Style);
  const isType = (word = ""): boolean =>
    /^\d+$/.test(word) ? Number(word) >= 1 && Number(word) <= types : /^[a-z]/i.test(word);
  const rows: (Omit<Atom, "type"> & { words: string[] })[] = [];
  lines.skipBlank();
  for (let atom = 1; atom <= count; atom++) {
    const words = wordsOf(uncommented(lines.next(`atom ${atom} of ${count}`))[0]);
    styles = styles.filter(
      ([type, , width]) => [width, width + 3].includes(words.length) && isType(words[type]),
    );
    if (!styles[0])
      throw lines.unexpected(`atom ${atom} of ${count}, in the style ${candidates.join(" or ")}`);
    rows.push({ id: Number(words[0]), words, position: lines.vector(words, styles[0][1]) });
  }
  // Only charge and molecular can both be left, and they differ in the column of the type.
  const [column = 0, other = column] = styles.map(([type]) => type);
  if (rows.some(({ words }) => words[column] !== words[other]))
    throw new FormatError(
      'The atoms fit the styles charge and molecular. Name theirs, as in "Atoms # charge".',
    );
  return rows
    .map(({ words, ...atom }) => ({ ...atom, type: words[column] ?? "" }))
    .sort((a, b) => a.id - b.id);
}
