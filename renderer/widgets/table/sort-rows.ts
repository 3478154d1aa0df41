import type { TableValue } from "../../../engine/host/protocol.ts";

const words = new Intl.Collator(undefined, { numeric: true });

/**
 * The rows' positions, in the order of their values: numbers, then text, then NaN, then what is missing. The last two
 * stay last in either direction.
 */
export function sortRows(count: number, value: (row: number) => TableValue, direction: 1 | -1): number[] {
  const keyed = Array.from({ length: count }, (_, row) => keyOf(row, value(row)));
  keyed.sort(
    (a, b) =>
      a.rank - b.rank ||
      direction *
        (a.rank === 1
          ? words.compare(a.text, b.text)
          : Number(a.number > b.number) - Number(a.number < b.number)),
  );
  return keyed.map(({ row }) => row);
}

function keyOf(
  row: number,
  value: TableValue,
): { row: number; rank: number; number: number | bigint; text: string } {
  if (typeof value === "number") return { row, rank: Number.isNaN(value) ? 2 : 0, number: value, text: "" };
  const text = String(value);
  if (!Array.isArray(value)) return { row, rank: value === null ? 3 : 1, number: 0, text };
  if (/^-?\d+n?$/.test(text)) return { row, rank: 0, number: BigInt(text.replace("n", "")), text };
  return /^(-?Infinity|NaN)$/.test(text) ? keyOf(row, Number(text)) : { row, rank: 1, number: 0, text };
}
