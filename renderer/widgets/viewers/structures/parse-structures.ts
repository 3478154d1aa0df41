import { FormatError } from "../formats/format-error.ts";
import { textOf } from "../formats/text.ts";
import { parseCif } from "./cif.ts";
import type { Structures } from "./frame.ts";
import { parseLammpsData } from "./lammps-data.ts";
import { parseLammpsDump } from "./lammps-dump.ts";
import { parsePdb } from "./pdb.ts";
import { parseVasp } from "./vasp.ts";
import { parseXyz } from "./xyz.ts";

const PARSERS = { xyz: parseXyz, cif: parseCif, pdb: parsePdb, vasp: parseVasp, lammps: parseLammpsData };

export type StructureFormat = keyof typeof PARSERS;

export function parseStructures(bytes: Uint8Array, format: StructureFormat): Structures {
  const text = textOf(bytes);
  // LAMMPS's users give dumps any name, dump.xyz among them.
  const structures = /^\s*ITEM: /.test(text) ? parseLammpsDump(text) : PARSERS[format](text);
  const { frames } = structures;
  if (frames.every(({ species }) => species.length === 0)) throw new FormatError("The file has no atoms.");
  if (
    !frames.every(({ positions, cell }) =>
      [...positions, ...(cell ?? [])].every((one) => Number.isFinite(one[0] + one[1] + one[2])),
    )
  )
    throw new FormatError("The file has coordinates too large to compute with.");
  return structures;
}
