const views = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/** The numbers in a `binary` node. Types with no element of their own read as bytes. */
export function numbersIn(type: string, bytes: Uint8Array): ArrayLike<number | bigint> {
  // A copy, since a view must start at a multiple of its element's size and `bytes` need not.
  const { buffer } = new Uint8Array(bytes);
  return new (Object.hasOwn(views, type) ? views[type as keyof typeof views] : Uint8Array)(buffer);
}

export function reviveBinary(type: string, bytes: Uint8Array): object {
  if (type === "Buffer") return Buffer.from(bytes);
  if (type === "ArrayBuffer") return new Uint8Array(bytes).buffer;
  if (type === "DataView") return new DataView(new Uint8Array(bytes).buffer);
  return numbersIn(type, bytes);
}
