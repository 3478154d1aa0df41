import { FormatError } from "../formats/format-error.ts";
import { cellOfParameters } from "./cell.ts";
import { symbolOfLabel } from "./elements.ts";
import type { Cell, Frame, Structures } from "./frame.ts";
import { CUT_OFF, Lines } from "./lines.ts";

const CELL_COLUMNS = [6, 15, 24, 33, 40, 47, 54];

/** Each model is a frame. */
export function parsePdb(text: string): Structures {
  const lines = new Lines(text);
  const frames: Frame[] = [];
  const notes = new Set<string>();
  let cell: Cell | null = null;
  let open: Frame | null = null;
  let inModel = false;
  /** The first alternative location of each residue. */
  const locations = new Map<string, string>();
  while (!lines.atEnd) {
    const line = lines.next("a record");
    // A running program's last line may stop anywhere.
    if (lines.atEnd && frames.length > 0 && !text.endsWith("\n") && !line.startsWith("END")) break;
    if (line.startsWith("CRYST1")) cell = readCell(line, lines, notes);
    if (/^(END|MODEL)/.test(line)) {
      if (open) frames.push(open);
      open = null;
      inModel = line.startsWith("MODEL");
    }
    if (!/^(ATOM|HETATM)/.test(line)) continue;
    if (line.length < 54) throw lines.unexpected("coordinates in its columns 31 to 54");
    const [location, residue] = [line.charAt(16), line.slice(21, 27)];
    if (location !== " " && !locations.has(residue)) locations.set(residue, location);
    if (location !== " " && locations.get(residue) !== location) {
      notes.add("Of an atom's alternative locations, only the first is shown.");
      continue;
    }
    const element = symbolOfLabel(line.slice(76, 78).trim());
    if (!element) notes.add("Elements are inferred from the atoms' names.");
    open ??= { species: [], positions: [], cell };
    open.species.push(element ?? speciesOfName(line.slice(12, 16), line.slice(17, 20)));
    open.positions.push(lines.vector([30, 38, 46].map((from) => line.slice(from, from + 8).trim())));
  }
  const [previous] = frames.slice(-1);
  if (previous && (open ? open.species.length < previous.species.length : inModel)) notes.add(CUT_OFF);
  else if (open) {
    frames.push(open);
    if (inModel) notes.add("The last model has no ENDMDL, so it may be cut short.");
  }
  if (frames.length === 0) throw new FormatError("The file has no ATOM or HETATM record.");
  return { frames, notes: [...notes], unit: "Å" };
}

function readCell(line: string, lines: Lines, notes: Set<string>): Cell | null {
  const parameters = CELL_COLUMNS.slice(1).map((end, n) =>
    lines.number(line.slice(CELL_COLUMNS[n], end).trim(), "the cell's lengths and angles"),
  );
  const group = line.slice(55, 66).trim();
  if (!/^(P ?1(\s|$)|$)/.test(group)) notes.add(`The symmetry of ${group} is not applied.`);
  // A unit cube stands for a structure that is no crystal.
  return parameters.slice(0, 3).every((length) => length === 1) ? null : cellOfParameters(parameters);
}

/** By the standard " CA " is a carbon and "CA  " calcium, but many programs align all names on the left. */
function speciesOfName(name: string, residue: string): string {
  const letters = /[a-z]+/i.exec(name)?.[0] ?? "";
  const isIon = letters.toUpperCase() === residue.trim().toUpperCase();
  const isOrganic = /^[ \d]/.test(name) || /^[HCNOSP][A-Z]/.test(letters);
  const [one, two] = [symbolOfLabel(letters.slice(0, 1)), symbolOfLabel(letters)];
  return (
    (isIon || /^[A-Z][a-z]$/.test(letters) || !isOrganic ? (two ?? one) : (one ?? two)) ??
    (name.trim() || "X")
  );
}
