import { cellOf } from "./cell.ts";
import { symbolOfNumber } from "./elements.ts";
import type { Frame, Vector } from "./frame.ts";

/** From the JSON of a recorded `Atoms`. Null unless each atom has three finite coordinates. */
export function frameOfAtoms(json: string): Frame | null {
  const fields = JSON.parse(json) as Record<string, unknown>;
  // TypeScript may have changed it, and flattened its arrays.
  const [numbers, coordinates, cell, corner] = ["numbers", "positions", "cell", "celldisp"].map(
    (name) => [fields[name] ?? []].flat(3) as number[],
  ) as [number[], number[], number[], number[]];
  const fits = coordinates.length === 3 * numbers.length && cell.length === 9;
  if (!fits || ![numbers, coordinates, cell, corner].every((list) => list.every(Number.isFinite)))
    return null;
  return {
    species: numbers.map(symbolOfNumber),
    positions: numbers.map((_, atom) => coordinates.slice(3 * atom, 3 * atom + 3) as Vector),
    cell: cellOf(cell),
    origin: corner.length === 3 ? (corner as Vector) : undefined,
  };
}
