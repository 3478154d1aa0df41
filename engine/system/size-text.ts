const PREFIXES = ["", "k", "M", "G", "T"];

/** To three digits, in powers of 1,000. */
export function sizeText(bytes: number): string {
  const power = PREFIXES.findLastIndex((_prefix, index) => index === 0 || bytes >= 0.9995 * 1000 ** index);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${PREFIXES[power]}B`;
}

/** The bytes in such as "500MB" or "1.5 GiB", in any case. NaN for other text, and for a number with no unit. */
export function parseSize(text: string): number {
  const [, amount, prefix = "", binary] = /^([\d.]+) ?(?:([kmgt])(i)?b?|b)$/i.exec(text) ?? [];
  const power = PREFIXES.findIndex((one) => one.toLowerCase() === prefix.toLowerCase());
  return Number(amount) * (binary ? 1024 : 1000) ** power;
}
