import { FormatError, quoted } from "../formats/format-error.ts";
import { cartesian } from "./cell.ts";
import type { CifBlock } from "./cif-blocks.ts";
import type { Cell, Vector } from "./frame.ts";

const OPERATIONS = ["_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"];
const GROUPS = [
  "_space_group_name_h-m_alt",
  "_symmetry_space_group_name_h-m",
  "_space_group_name_hall",
  "_symmetry_space_group_name_hall",
  "_space_group_it_number",
  "_symmetry_int_tables_number",
];
const TERM = /([+-]?)(?:(\d+\.?\d*|\.\d+)(?:\/([1-9]\d*))?\*?)?([xyz])?/g;
/** In Å. Wide enough for a third that is written as 0.333. */
const MAX_SITE_DISTANCE = 0.05;

/** From fractional coordinates to those of an equivalent site, inside the cell. */
export type Operation = (site: Vector) => Vector;

/** Those that the file lists. A group's name alone leaves its origin and its setting open. */
export function operationsOf(block: CifBlock): Operation[] {
  if (block.has("_space_group_symop_magn_operation_xyz"))
    throw new FormatError("The file has a magnetic space group, which cannot be applied. Save it in P 1.");
  const listed = OPERATIONS.map((tag) => block.get(tag)).find((texts) => texts?.length);
  if (listed) return listed.map(operationOf);
  const group = GROUPS.map((tag) => block.get(tag)?.join(" ") ?? "").find(
    (name) => !/^([?.]?|(P ?)?1)$/i.test(name.trim()),
  );
  if (group === undefined) return [operationOf("x,y,z")];
  throw new FormatError(
    `The file names the space group ${quoted(group)} but lists no symmetry operations. Save it with them, or in P 1.`,
  );
}

/** Across the cell's faces too. */
export function isSameSite(a: Vector, b: Vector, cell: Cell): boolean {
  const nearest = (gap: number): number => gap - Math.round(gap);
  const [x, y, z] = cartesian([nearest(a[0] - b[0]), nearest(a[1] - b[1]), nearest(a[2] - b[2])], cell);
  return x * x + y * y + z * z < MAX_SITE_DISTANCE ** 2;
}

function operationOf(text: string): Operation {
  const parts = text.toLowerCase().replaceAll(/\s/g, "").split(",");
  if (
    parts.length !== 3 ||
    parts.some((part) => !/[xyz]/.test(part) || /[xyz][^+-]/.test(part) || part.replaceAll(TERM, ""))
  )
    throw new FormatError(`The symmetry operation ${quoted(text)} is not of the form "-x, y+1/2, z".`);
  const rows = parts.map((part) => {
    const row = { x: 0, y: 0, z: 0, shift: 0 };
    for (const [, sign, number, divisor = 1, axis] of part.matchAll(TERM))
      if (number ?? axis)
        row[(axis ?? "shift") as keyof typeof row] += Number(`${sign}${number ?? 1}`) / Number(divisor);
    return row;
  });
  const wrapped = (fraction: number): number => fraction - Math.floor(fraction + 1e-9);
  return ([u, v, w]) => rows.map(({ x, y, z, shift }) => wrapped(x * u + y * v + z * w + shift)) as Vector;
}
