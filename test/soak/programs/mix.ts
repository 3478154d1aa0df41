/** Exact in doubles, so Python's integers give the same. */
export const mix = (a: number, b: number) => ((a % 67108859) ** 2 + a + b * 7919 + 1) % 2147483647;
