/** Two numbers agree when they differ by at most `absolute`, or by at most `relative` times the larger. */
export interface Tolerance {
  relative?: number | undefined;
  absolute?: number | undefined;
}

/** Takes the previews of two values. A string's is in quotes and a BigInt's ends in `n`, so neither passes. */
export function within(
  { relative = 0, absolute = 0 }: Tolerance,
  left: string | null,
  right: string | null,
): boolean {
  const [a, b] = [Number(left || NaN), Number(right || NaN)];
  if (!Number.isFinite(a) || !Number.isFinite(b) || (relative === 0 && absolute === 0)) return false;
  return Math.abs(a - b) <= Math.max(absolute, relative * Math.max(Math.abs(a), Math.abs(b)));
}
