import type { FieldColumn } from "./protocol.ts";

const USUAL_DIGITS = 5;
/** Beyond this, numbers differ by rounding error. */
const MAX_DIGITS = 12;
const MAX_DECIMALS = 10;
/** The share to tell apart. Among many values a few are always close, and they must not lengthen all the others. */
const ENOUGH = 0.9;

/** The significant digits that tell these apart. Energies often differ only in their eighth. */
export function significantDigits(numbers: number[]): number {
  const distinct = (digits: number): number => new Set(numbers.map((one) => one.toPrecision(digits))).size;
  if (numbers.every(Number.isInteger) || distinct(USUAL_DIGITS) >= ENOUGH * numbers.length)
    return USUAL_DIGITS;
  const enough = Math.ceil(ENOUGH * distinct(MAX_DIGITS));
  let digits = USUAL_DIGITS;
  while (digits < MAX_DIGITS && distinct(digits) < enough) digits++;
  return digits;
}

/** One way to write all of a column's numbers, in which none but zero reads as zero. */
export function notationFor(numbers: number[]): FieldColumn["notation"] {
  const shown = numbers.filter((one) => Number.isFinite(one) && one !== 0);
  if (shown.every(Number.isSafeInteger)) return { exponent: false, digits: 0 };
  const sizes = shown.map(Math.abs);
  const [low, high] = [Math.min(...sizes), Math.max(...sizes)];
  const significant = significantDigits(shown);
  const decimals = Math.max(
    1,
    significant - 1 - Math.floor(Math.log10(high)),
    1 - Math.floor(Math.log10(low)),
  );
  const exponent = high >= 1e9 || high < 1e-3 || decimals > MAX_DECIMALS || high / low > 1e7;
  const write = (one: number, digits: number): number =>
    Number(exponent ? one.toExponential(digits) : one.toFixed(digits));
  const most = exponent ? significant - 1 : decimals;
  let digits = 0;
  // No zeros that all would end in.
  while (digits < most && shown.some((one) => write(one, digits) !== write(one, most))) digits++;
  return { exponent, digits };
}
