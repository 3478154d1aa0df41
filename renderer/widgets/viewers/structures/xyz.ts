import { formatNumber } from "../../../kit/format.ts";
import { cellOf } from "./cell.ts";
import { symbolOfLabel, symbolOfNumber } from "./elements.ts";
import { typeName, type Frame, type Structures, type Vector } from "./frame.ts";
import { Lines, numberOf } from "./lines.ts";

const PAIR = /(?<![^\s])(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|\{[^}]*\}|\[\s*\[.*?\]\s*\]|\[[^\]]*\]|\S+)/g;
const ENERGY_DIGITS = 10;
const PLAIN_PROPERTIES = "species:S:1:pos:R:3";
/** The comment of LAMMPS's `dump xyz`, whose numbers are types and not atomic numbers. */
const BY_LAMMPS = /^\s*Atoms\. Timestep:/;

/** XYZ and extended XYZ. */
export function parseXyz(text: string): Structures {
  const lines = new Lines(text);
  return {
    ...lines.frames(() => readFrame(lines)),
    unit: BY_LAMMPS.test(text.split("\n", 2)[1] ?? "") ? null : "Å",
  };
}

function readFrame(lines: Lines): Frame {
  lines.skipBlank();
  const count = lines.wholeNumber(lines.words("the number of atoms")[0], "the number of atoms");
  const comment = lines.next("the comment line");
  const pairs = new Map(
    Array.from(comment.matchAll(PAIR), ([, key = "", value = ""]) => [
      key.toLowerCase(),
      value.replaceAll(/["'{}[\],]/g, " ").trim(),
    ]),
  );
  const numbers = (key: string, length: number): number[] | undefined => {
    const words = pairs.get(key.toLowerCase())?.split(/\s+/);
    const expected = `${length} numbers for ${key}`;
    if (words && words.length !== length) throw lines.unexpected(expected, words.join(" "));
    return words?.map((word) => lines.number(word, expected));
  };
  const frame: Frame = {
    species: [],
    positions: [],
    cell: cellOf(numbers("Lattice", 9) ?? []),
    origin: pairs.has("lattice") ? (numbers("Origin", 3) as Vector | undefined) : undefined,
    caption: pairs.has("properties") || pairs.has("lattice") ? energyOf(pairs) : comment.trim(),
  };
  const { starts, width } = columnsOf(pairs.get("properties") ?? PLAIN_PROPERTIES, lines);
  const position = starts.get("pos") ?? starts.get("positions");
  const label = ["species", "symbols", "element", "z", "numbers", "type"].find((name) => starts.has(name));
  if (position === undefined || label === undefined)
    throw lines.unexpected("species and pos among its Properties", pairs.get("properties"));
  const column = starts.get(label) ?? 0;
  const numbersAreTypes = label === "type" || BY_LAMMPS.test(comment);
  for (let atom = 1; atom <= count; atom++) {
    const words = lines.words(`atom ${atom} of ${count}`);
    if (words.length < width) throw lines.unexpected(`${width} columns for atom ${atom} of ${count}`);
    frame.species.push(speciesOf(words[column] ?? "", numbersAreTypes));
    // A text with spaces takes several words, and would shift the columns after it.
    if (words.length > width && position > 1) throw lines.unexpected(`${width} columns`);
    frame.positions.push(lines.vector(words, position));
  }
  return frame;
}

function columnsOf(properties: string, lines: Lines): { starts: Map<string, number>; width: number } {
  if (!/^([^:]+:[SRIL]:\d+(:|$))+$/i.test(properties))
    throw lines.unexpected("Properties as NAME:TYPE:COUNT:…", properties);
  const starts = new Map<string, number>();
  let width = 0;
  for (const [, name = "", count] of properties.toLowerCase().matchAll(/([^:]+):\w:(\d+)/g)) {
    starts.set(name, width);
    width += Number(count);
  }
  return { starts, width };
}

function speciesOf(word: string, numbersAreTypes: boolean): string {
  if (!/^\d+$/.test(word)) return symbolOfLabel(word) ?? word;
  return numbersAreTypes ? typeName(word) : symbolOfNumber(Number(word));
}

function energyOf(pairs: Map<string, string>): string | undefined {
  const energy = numberOf(pairs.get("energy"));
  return Number.isNaN(energy) ? undefined : `energy ${formatNumber(energy, ENERGY_DIGITS)}`;
}
