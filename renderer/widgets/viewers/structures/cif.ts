import { FormatError, quoted } from "../formats/format-error.ts";
import { cartesian, cellOfParameters } from "./cell.ts";
import { cifBlocks, type CifBlock } from "./cif-blocks.ts";
import { isSameSite, operationsOf } from "./cif-symmetry.ts";
import { symbolOfLabel } from "./elements.ts";
import type { Cell, Frame, Structures, Vector } from "./frame.ts";
import { numberOf } from "./lines.ts";

const CELL = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
/** Each site is compared with all the atoms before it. */
const MAX_COMPARISONS = 2e8;

interface Site {
  species: string;
  position: Vector;
  occupancy: number;
}

/** Each data block with atoms is a frame, as is each model of an mmCIF file. */
export function parseCif(text: string): Structures {
  const notes = new Set<string>();
  const frames = cifBlocks(text).flatMap((block) => {
    if (block.has("_atom_site_fract_x")) return [crystalOf(block, notes)];
    return block.has("_atom_site_cartn_x") ? modelsOf(block, notes) : [];
  });
  if (frames.length === 0) throw new FormatError("The file has no _atom_site_fract_x or _atom_site_Cartn_x.");
  return { frames, notes: [...notes], unit: "Å" };
}

function crystalOf(block: CifBlock, notes: Set<string>): Frame {
  const cell = cellIn(block);
  if (!cell)
    throw new FormatError("The file has fractional coordinates, but no valid _cell_length and _cell_angle.");
  const operations = operationsOf(block);
  const sites = sitesOf(block, "fract");
  const isPartial = sites.some(({ occupancy }) => occupancy < 0.999);
  if (isPartial)
    notes.add("Some sites are partly occupied. Each is drawn and counted as one atom of its main element.");
  const mayCoincide = isPartial || operations.length > 1;
  if (mayCoincide && sites.length ** 2 * operations.length > MAX_COMPARISONS)
    throw new FormatError(
      `Symmetry cannot be applied to as many as ${sites.length} sites. Save the file in P 1.`,
    );
  const atoms: Site[] = [];
  for (const site of sites) {
    const orbit: Vector[] = [];
    for (const image of operations.map((operation) => operation(site.position)))
      if (!orbit.some((other) => isSameSite(image, other, cell))) orbit.push(image);
    const isTaken = mayCoincide && atoms.some(({ position }) => isSameSite(position, site.position, cell));
    for (const position of orbit) {
      const rival = isTaken && atoms.find((atom) => isSameSite(atom.position, position, cell));
      if (!rival) atoms.push({ ...site, position });
      else if (site.occupancy > rival.occupancy) Object.assign(rival, site, { position });
      if (rival && !isPartial && rival.species !== site.species)
        notes.add("Some sites hold two elements. Each is drawn and counted as one atom of the first.");
    }
  }
  return {
    species: atoms.map(({ species }) => species),
    positions: atoms.map(({ position }) => cartesian(position, cell)),
    cell,
  };
}

function modelsOf(block: CifBlock, notes: Set<string>): Frame[] {
  const given = cellIn(block);
  // A unit cube stands for a structure that is no crystal.
  const cell = given?.[0][0] === 1 ? null : given;
  if (cell) notes.add("The file has Cartesian coordinates, to which no symmetry is applied.");
  const models = new Map<string | undefined, Frame>();
  const [numbers, locations] = [
    block.get("_atom_site_pdbx_pdb_model_num"),
    block.get("_atom_site_label_alt_id"),
  ];
  for (const [row, { species, position }] of sitesOf(block, "cartn").entries()) {
    if (/^[B-Z]$/.test(locations?.[row] ?? "")) {
      notes.add("Of an atom's alternative locations, only A is shown.");
      continue;
    }
    const frame = models.get(numbers?.[row]) ?? { species: [], positions: [], cell };
    models.set(numbers?.[row], frame);
    frame.species.push(species);
    frame.positions.push(position);
  }
  return [...models.values()];
}

function cellIn(block: CifBlock): Cell | null {
  return cellOfParameters(CELL.map((name) => measured(block.get(`_cell_${name}`)?.[0])));
}

function sitesOf(block: CifBlock, kind: "fract" | "cartn"): Site[] {
  const column = (name: string): string[] => block.get(`_atom_site_${name}`) ?? [];
  const [symbols, labels, occupancies] = [column("type_symbol"), column("label"), column("occupancy")];
  const axes = ["x", "y", "z"].map((axis) => column(`${kind}_${axis}`));
  return column(`${kind}_x`).map((_, row) => {
    const position = axes.map((values) => measured(values[row])) as Vector;
    if (position.some(Number.isNaN)) {
      const found = quoted(axes.map((values) => values[row] ?? "").join(" "));
      throw new FormatError(`Site ${row + 1} should have three coordinates, but has ${found}.`);
    }
    const label = /^[?.]?$/.test(symbols[row] ?? "") ? (labels[row] ?? "X") : (symbols[row] ?? "");
    const occupancy = measured(occupancies[row]);
    return {
      species: symbolOfLabel(label) ?? label,
      position,
      occupancy: Number.isNaN(occupancy) ? 1 : occupancy,
    };
  });
}

/** Without its uncertainty, as in `5.431(2)`. */
function measured(value: string | undefined): number {
  return numberOf(value?.replace(/\(\d*\)$/, ""));
}
