// numpy's arrays, read without numpy.
import { numbersIn } from "./binary.ts";
import { tagged, type BinaryNode, type Encoded } from "./encoded.ts";

const MS_PER_UNIT: Record<string, number> = {
  W: 604_800_000,
  D: 86_400_000,
  h: 3_600_000,
  m: 60_000,
  s: 1000,
  ms: 1,
  us: 1e-3,
  ns: 1e-6,
};
const NOT_A_TIME = -(2n ** 63n);

/** An array of any dtype, whose items are made on demand. */
export interface NdArray {
  dtype: string;
  shape: number[];
  /** Along the first axis. An item of an array with several axes is an array. */
  item(index: number): Encoded;
}

export function ndArrayOf(node: Encoded): NdArray | undefined {
  const tag = tagged(node);
  if (tag?.$ === "binary" && tag.shape) return ofBytes(tag, tag.shape);
  if (tag?.$ !== "python" || tag.type !== "ndarray") return undefined;
  const [shape, items] = [tag.shape as number[], tag.value as Encoded[]];
  const [, ...inner] = shape;
  const stride = sizeOf(inner);
  const row = (index: number): Encoded => ({
    ...tag,
    shape: inner,
    value: items.slice(index * stride, (index + 1) * stride),
  });
  return {
    dtype: tag.dtype as string,
    shape,
    item: inner.length > 0 ? row : (index) => items[index] ?? null,
  };
}

function ofBytes(node: BinaryNode, shape: number[]): NdArray | undefined {
  const { type, bytes, dtype = type } = node;
  const width = (Number(/\d+/.exec(type)?.[0] ?? 8) / 8) * (/complex|^.c/.test(dtype) ? 2 : 1);
  // TypeScript may have given it any shape.
  if (sizeOf(shape) * width !== bytes.length) return undefined;
  const [, ...inner] = shape;
  const stride = sizeOf(inner) * width;
  const item = (index: number): Encoded => {
    const part = bytes.subarray(index * stride, (index + 1) * stride);
    return inner.length > 0 ? { ...node, shape: inner, bytes: part } : element(dtype, numbersIn(type, part));
  };
  return { dtype, shape, item };
}

function sizeOf(shape: number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

function element(dtype: string, numbers: ArrayLike<number | bigint>): Encoded {
  const [number = NaN, imaginary] = Array.from(numbers);
  if (imaginary !== undefined) return { real: float(Number(number)), imag: float(Number(imaginary)) };
  if (dtype === "bool") return number !== 0;
  if (typeof number === "number") return /float|^.f/i.test(dtype) ? float(number) : number;
  if (number === NOT_A_TIME && /^(datetime|timedelta)/.test(dtype)) return null;
  const unit = MS_PER_UNIT[/^datetime64\[(\w+)\]$/.exec(dtype)?.[1] ?? ""];
  if (unit)
    return {
      $: "date",
      ms: Number(unit < 1 ? number / BigInt(Math.round(1 / unit)) : number * BigInt(unit)),
    };
  return Number.isSafeInteger(Number(number)) ? Number(number) : { $: "bigint", text: String(number) };
}

function float(value: number): Encoded {
  if (Object.is(value, -0)) return { $: "number", text: "-0" };
  if (Number.isSafeInteger(value)) return { $: "number", text: `${value}.0` };
  return Number.isFinite(value) ? value : { $: "number", text: String(value) };
}
