// Which viewer shows a file, by its name alone. Lists of files import this, so it imports no viewer.

const MB = 2 ** 20;
const STRUCTURE = 32 * MB;

/** A viewer parses the whole file on the page's thread, which is what limits its size. */
const MAX_BYTES = {
  image: 32 * MB,
  csv: 16 * MB,
  json: 8 * MB,
  npy: 64 * MB,
  xyz: STRUCTURE,
  cif: STRUCTURE,
  pdb: STRUCTURE,
  vasp: STRUCTURE,
  lammps: STRUCTURE,
};

export type ViewerKind = keyof typeof MAX_BYTES;

/** The first that matches the name, in lower case and without its folders. */
const NAMES: [RegExp, ViewerKind | null][] = [
  [/\.(png|jpe?g|gif|webp|svg)$/, "image"],
  [/\.(csv|tsv)$/, "csv"],
  [/\.(json|jsonl|ndjson)$/, "json"],
  [/\.npy$/, "npy"],
  [/\.(ext)?xyz$/, "xyz"],
  [/\.(mm)?cif$/, "cif"],
  [/\.pdb$/, "pdb"],
  // VASP and LAMMPS put the kind first, as in POSCAR.relaxed and data.cu. These endings say otherwise.
  [
    /\.(txt|log|out|err|md|dat|in|py|sh|[jt]s|ya?ml|toml|xml|html|pdf|npz|h5|hdf5|nc|pkl|pickle|pt|parquet|xlsx|db|sqlite|sql|bin|gz|bz2|xz|zst|zip|tar)$|^(in|log)\./,
    null,
  ],
  [/\.vasp$|(^|[._-])(poscar|contcar|xdatcar)([._-]|\d|$)/, "vasp"],
  [/\.(data|lmp|lammps-data|lammpstrj|dump)$|^(data|dump)\./, "lammps"],
];

export function kindOf(name: string): ViewerKind | null {
  const base = name.replace(/^.*[\\/]/s, "").toLowerCase();
  return NAMES.find(([pattern]) => pattern.test(base))?.[1] ?? null;
}

/** Null for a file that is shown as plain text. */
export function maxDrawnBytes(name: string): number | null {
  const kind = kindOf(name);
  return kind && MAX_BYTES[kind];
}
