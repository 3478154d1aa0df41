import library from "3dmol/build/3Dmol-min.js";
import { distance } from "./cell.ts";
import { covalentRadius } from "./elements.ts";
import type { Frame } from "./frame.ts";

const TYPE_COLOURS = ["#e8685d", "#5b8def", "#e9c445", "#58b87a", "#b07fe0", "#4cc3d0", "#ee9a4d", "#e585bd"];
/** Of a, b and c. They show on both themes. */
export const AXIS_COLOURS = ["#e0483e", "#2da04f", "#3d7bf0"];
const SAMPLED_ATOMS = 20;

/** Jmol's, as in ASE. A species that is no element has one by its number, or else by its letters. */
export function colourOf(species: string): string {
  const known = covalentRadius(species) && (library.elementColors.Jmol as Record<string, number>)[species];
  if (known) return `#${known.toString(16).padStart(6, "0")}`;
  const number =
    /^Type (\d+)$/.exec(species)?.[1] ?? new TextEncoder().encode(species).reduce((a, b) => a + b, 0);
  return TYPE_COLOURS.at((Number(number) - 1) % TYPE_COLOURS.length) ?? "#888888";
}

/** For atoms of no known element, whose unit of length may be any: half the usual gap to the nearest neighbour. */
export function typicalRadius({ positions }: Frame): number {
  const gaps = positions
    .slice(0, SAMPLED_ATOMS)
    .map((one) =>
      positions.reduce((least, other) => Math.min(least, distance(one, other) || Infinity), Infinity),
    );
  const median = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? Infinity;
  return Number.isFinite(median) ? median / 2 : 1;
}
