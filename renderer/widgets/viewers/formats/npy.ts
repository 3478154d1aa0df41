import { parse } from "npyjs";
import type { TableValue } from "../../../../engine/host/protocol.ts";
import { formatCount } from "../../../kit/format.ts";
import type { Column, Table } from "../../table/table.ts";
import { FormatError, quoted } from "./format-error.ts";

const KINDS: Record<string, string> = { b: "bool", i: "int", u: "uint", f: "float", c: "complex" };
const READABLE = /^[<|](b1|[iu][1248]|f[248]|c8|c16)$/;
const MAX_COLUMNS = 10_000;

export interface NpyArray {
  /** As numpy prints it. */
  dtype: string;
  shape: number[];
  /** The last two axes, at these positions along those before them. */
  table(leading: number[]): Table;
}

export function parseNpy(bytes: Uint8Array): NpyArray {
  const end = checkedLength(bytes);
  // A copy, since typed arrays must be aligned.
  const { data, shape, dtype, fortranOrder } = parse(new Uint8Array(bytes.subarray(0, end)).buffer);
  const items = data as unknown as ArrayLike<number | bigint | boolean>;
  const parts = dtype.startsWith("c") ? ["real", "imag"] : [""];
  const strides = shape.map(
    (_, axis) => parts.length * product(fortranOrder ? shape.slice(0, axis) : shape.slice(axis + 1)),
  );
  const rowAxis = Math.max(0, shape.length - 2);
  const [[rowCount = 1, width = 1], [rowStride = 0, columnStride = 0]] = [
    shape.slice(rowAxis),
    strides.slice(rowAxis),
  ];
  if (width > MAX_COLUMNS)
    throw new FormatError(`Its last axis is longer than ${formatCount(MAX_COLUMNS)}. Save its transpose.`);
  const table = (leading: number[]): Table => {
    const start = leading.reduce((sum, position, axis) => sum + position * (strides[axis] ?? 0), 0);
    const columnsAt = (column: number): Column[] =>
      parts.map((part, shift) => ({
        label: [shape.length > 1 ? column : "", part].join(" ").trim() || "value",
        numeric: dtype !== "b1",
        value: (row) => valueOf(items[start + row * rowStride + column * columnStride + shift]),
      }));
    return {
      rowCount,
      firstRow: 0,
      columns: Array.from({ length: width }, (_, column) => columnsAt(column)).flat(),
    };
  };
  return {
    dtype: `${KINDS[dtype.charAt(0)]}${dtype === "b1" ? "" : 8 * Number(dtype.slice(1))}`,
    shape,
    table,
  };
}

/** Where the array ends. npyjs checks neither its type nor its length, so this does. */
function checkedLength(bytes: Uint8Array): number {
  const latin = (from: number, to: number): string =>
    new TextDecoder("latin1").decode(bytes.subarray(from, to));
  if (bytes.length < 12 || bytes[0] !== 0x93 || latin(1, 6) !== "NUMPY")
    throw new FormatError("The file is not in numpy's .npy format.");
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = latin(10, start);
  const [type, shape] = [
    /'descr': *(\[|'[^']*')/.exec(header)?.[1]?.replaceAll("'", ""),
    /'shape': *\(([\d, ]*)\)/.exec(header)?.[1],
  ];
  if (
    start > bytes.length ||
    start % 8 > 0 ||
    type === undefined ||
    shape === undefined ||
    !/'fortran_order': *(True|False)/.test(header)
  )
    throw new FormatError("The array's header is damaged.");
  if (type === "[")
    throw new FormatError("The array has named fields. Save each as an array, or all as CSV.");
  if (type.includes("O"))
    throw new FormatError("The array holds pickled objects, which are never loaded here.");
  if (READABLE.test(type.replace(">", "<")) && type.startsWith(">"))
    throw new FormatError(`The array is big-endian. Save it after .astype("<${type.slice(1)}").`);
  if (!READABLE.test(type))
    throw new FormatError(`The array's type is ${quoted(type)}. Only numbers and booleans are shown.`);
  const lengths = (shape.match(/\d+/g) ?? []).map(Number);
  if (product(lengths) === 0) throw new FormatError(`The array is empty, with the shape (${shape}).`);
  const end = start + product(lengths) * Number(type.slice(2));
  if (end > bytes.length)
    throw new FormatError(
      `The array is cut off, after ${formatCount(bytes.length)} of its ${formatCount(end, "byte")}.`,
    );
  return end;
}

function product(lengths: number[]): number {
  return lengths.reduce((a, b) => a * b, 1);
}

function valueOf(item: number | bigint | boolean | undefined): TableValue {
  if (typeof item === "boolean") return item ? "True" : "False";
  if (typeof item !== "bigint") return item ?? null;
  return Number.isSafeInteger(Number(item)) ? Number(item) : [String(item)];
}
