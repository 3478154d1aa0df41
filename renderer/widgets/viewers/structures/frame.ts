// Structures and trajectories. The formats are parsed here, into frames, and 3Dmol.js only draws them: its own parsers
// misplace the atoms or the cell of many files that ASE, VASP and LAMMPS write. A parser gives the file's positions or
// throws a FormatError, and names in a note whatever it had to infer or leave out.

export type Vector = [number, number, number];
/** Its three vectors. One that is zero is a direction in which there is no cell. */
export type Cell = [Vector, Vector, Vector];

export interface Frame {
  /** For each atom, its element's symbol, or else the file's own label. */
  species: string[];
  /** Cartesian. */
  positions: Vector[];
  cell: Cell | null;
  /** The cell's corner, where that is not zero. */
  origin?: Vector;
  /** Such as its energy or its timestep. */
  caption?: string;
}

export interface Structures {
  frames: Frame[];
  notes: string[];
  /** Of lengths. Null where the format does not say. */
  unit: "Å" | null;
}

/** The species of atoms that a file only numbers. */
export function typeName(type: number | string): string {
  return `Type ${type}`;
}

/** In Hill's order: carbon and hydrogen first if there is carbon, and the rest by name. */
export function composition({ species }: Frame): [species: string, count: number][] {
  const counts = new Map<string, number>();
  for (const name of species) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rank = (name: string): number => (counts.has("C") ? ["H", "C"].indexOf(name) : -1);
  return [...counts].sort(([a], [b]) => rank(b) - rank(a) || a.localeCompare(b, "en", { numeric: true }));
}
