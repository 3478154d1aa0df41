import type { FieldCell, FieldColumn } from "../../../engine/host/protocol.ts";
import { formatNumber, MISSING } from "../../kit/format.ts";

export interface CellText {
  text: string;
  /** All of it, where `text` is rounded. */
  exact: string;
  look: "value" | "absent" | "odd";
}

export function cellText(
  cell: FieldCell | undefined,
  { exponent, digits }: FieldColumn["notation"],
): CellText {
  const plain = (text: string, look: CellText["look"]): CellText => ({ text, exact: text, look });
  if (cell === undefined) return { text: MISSING, exact: "This task has no such value", look: "absent" };
  if (cell === null) return plain("null", "absent");
  if (typeof cell === "string") return cell === "" ? plain('""', "absent") : plain(cell, "value");
  if (typeof cell === "boolean") return plain(String(cell), "value");
  if (typeof cell === "object" && "preview" in cell) return plain(cell.preview, "value");
  const exact = typeof cell === "number" ? String(cell) : cell.numeral;
  const number = Number(exact);
  if (/^-?\d{16,}$/.test(exact)) return plain(exact, "value");
  if (!Number.isFinite(number)) return plain(exact, "odd");
  const text = exponent ? number.toExponential(digits) : number.toFixed(digits);
  // The notation comes from a sample of a long list, and must not turn a value outside it into another.
  const misleads =
    Math.abs(Number(text) - number) > 0.05 * Math.abs(number) ||
    (digits === 0 && Number(text) !== number && !exponent);
  return { text: misleads ? formatNumber(number) : text, exact, look: "value" };
}
