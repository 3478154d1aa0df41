import type { Cell, Vector } from "./frame.ts";

const DEGREE = Math.PI / 180;
export const ZERO: Vector = [0, 0, 0];

/** From nine numbers, vector by vector. Null if all are zero. */
export function cellOf(numbers: number[]): Cell | null {
  if (numbers.every((number) => number === 0)) return null;
  return [0, 3, 6].map((from) => numbers.slice(from, from + 3)) as Cell;
}

/** With a along x, and b in the xy plane. Null if no cell has these lengths and angles. */
export function cellOfParameters(parameters: number[]): Cell | null {
  const [a = NaN, b = NaN, c = NaN, ...angles] = parameters;
  const [alpha = NaN, beta = NaN, gamma = NaN] = angles.map((angle) =>
    angle === 90 ? 0 : Math.cos(angle * DEGREE),
  );
  const sinGamma = Math.sqrt(1 - gamma ** 2);
  const y = (alpha - beta * gamma) / sinGamma;
  const z = Math.sqrt(1 - beta ** 2 - y ** 2);
  const numbers = [a, 0, 0, b * gamma, b * sinGamma, 0, c * beta, c * y, c * z];
  return numbers.every(Number.isFinite) ? cellOf(numbers) : null;
}

export function cartesian([u, v, w]: Vector, [a, b, c]: Cell, [x, y, z] = ZERO): Vector {
  return [
    x + u * a[0] + v * b[0] + w * c[0],
    y + u * a[1] + v * b[1] + w * c[1],
    z + u * a[2] + v * b[2] + w * c[2],
  ];
}

export function volumeOf([a, b, c]: Cell): number {
  return Math.abs(dot(a, [b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]]));
}

/** α, β and γ in degrees. NaN beside a vector that is zero. */
export function anglesOf([a, b, c]: Cell): Vector {
  const between = (u: Vector, v: Vector): number =>
    Math.acos(dot(u, v) / Math.hypot(...u) / Math.hypot(...v)) / DEGREE;
  return [between(b, c), between(a, c), between(a, b)];
}

export function distance(a: Vector, b: Vector): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
