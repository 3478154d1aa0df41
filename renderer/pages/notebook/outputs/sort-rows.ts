import type { TableValue } from "../../../../engine/host/protocol.ts";

const words = new Intl.Collator(undefined, { numeric: true });

/** Numbers, then text, then NaN, then what is missing. The last two stay last in either direction. */
export function sortRows(rows: TableValue[][], column: number, direction: 1 | -1): TableValue[][] {
  const keyed = rows.map((row) => ({ row, ...keyOf(row[column] ?? null) }));
  keyed.sort(
    (a, b) =>
      a.rank - b.rank ||
      direction * (a.rank === 0 ? a.number - b.number || 0 : words.compare(a.text, b.text)),
  );
  return keyed.map(({ row }) => row);
}

function keyOf(value: TableValue): { rank: number; number: number; text: string } {
  const text = String(value);
  const numeric = typeof value === "number" || (Array.isArray(value) && /^-?(Infinity|\d+n)$/.test(text));
  const rank = numeric ? 0 : value === null ? 3 : Array.isArray(value) && text === "NaN" ? 2 : 1;
  return { rank, number: Number(text.replace(/n$/, "")), text };
}
