import fc from "fast-check";
import { expect, test } from "vitest";
import type { Table } from "../../table/table.ts";
import { parseCsv } from "./csv.ts";
import { FormatError } from "./format-error.ts";
import { parseJson } from "./json.ts";
import { parseNpy } from "./npy.ts";
import { textOf } from "./text.ts";

const valuesOf = ({ columns, rowCount }: Table) =>
  Object.fromEntries(
    columns.map((column) => [column.label, Array.from({ length: rowCount }, (_, row) => column.value(row))]),
  );
const csv = (text: string) => parseCsv(textOf(Buffer.from(text)));

test.each([
  "step,energy\n1,-3.5\n2,4e-3\n",
  '\uFEFF"step","energy"\r\n1,-3.5\r\n\r\n2,4e-3',
  "sep=;\nstep;energy\n1;-3,5\n2;0,004\n;\n",
  "step\tenergy\n1\t-3.5\n2\t4E-3\n",
  "# made by a program, today\n\nstep, energy\n1, -3.5\n# resumed, at 1\n#again\n2, .004\n",
  "step,energy,\n1,-3.5,\n2,0.004,\n",
  "Relaxation of Cu,\nMarch,\n,\nstep,energy\n1,-3.5\n2,0.004\n",
  "# step,energy\n1.0e+00,-3.5\n2,0.004\n",
  "# step energy\n1.0e+00   -3.5\n  2 0.004\n",
])("a table reads the same however it was saved: %j", (text) => {
  expect(valuesOf(csv(text).table)).toEqual({ step: [1, 2], energy: [-3.5, 0.004] });
});

test("missing, NaN and text stay apart, and a column of names is no column of numbers", () => {
  const { table } = csv("id,e\n12e3,\n#ff0000,nan\nNa,-inf\nabc,failed\nx,0\n");
  expect(valuesOf(table)).toEqual({
    id: ["12e3", "#ff0000", "Na", "abc", "x"],
    e: [null, NaN, -Infinity, "failed", 0],
  });
  expect(valuesOf(csv("a;b\n1,5;x\n1.234;y\n").table).a).toEqual([1.5, "1.234"]);
  expect(valuesOf(csv("1,2\n3,4\n").table)).toEqual({ "column 1": [1, 3], "column 2": [2, 4] });
  expect(csv("seed\n18446744073709551615\n").table.columns[0]!.text!(0)).toBe("18446744073709551615");
});

test("thousands are read only where a decimal sign settles them, and a title is named", () => {
  expect(valuesOf(csv('v,n\n"-1,181.25",a\n"2,000,000.5",b\n"1,181",c\n').table).v).toEqual([
    -1181.25,
    2000000.5,
    "1,181",
  ]);
  expect(valuesOf(csv("v;n\n1.181,25;a\n2\u00A0000,5;b\n").table).v).toEqual([1181.25, 2000.5]);
  expect(csv("Copper,\na,b\n1,2\n").notes).toEqual(['Above the header: "Copper".']);
  expect(valuesOf(csv("name,\nCu,1\n").table)).toEqual({ name: ["Cu"], "": [1] });
  expect(() => csv("Copper,\na,b\n1,2,3\n4,5\n")).toThrow("Line 3 has 3 fields, but line 2 has 2.");
});

test("a table that cannot be read names the line or the cause", () => {
  expect(() => csv('# note\na,b\n"x\ny",2\n1,2,3\n')).toThrow("Line 5 has 3 fields, but line 2 has 2.");
  expect(() => csv('a,b\n1,2\n"open,3\n4,5\n')).toThrow("A quoted field on line 3");
  for (const mark of ["", "\uFEFF"])
    expect(() => textOf(Buffer.from(`${mark}a,b`, "utf16le"))).toThrow("UTF-16");
  expect(csv("a,b\n1,2\n3").notes).toEqual(["1 row with too few fields."]);
});

const rowsOf = (text: string, isLines = false) =>
  parseJson(text, isLines)
    .tree.children!.slice(0, 9)
    .map(({ key, preview }) => `${key} ${preview}`);

test("JSON keeps its order, its digits, and Python's NaN", () => {
  expect(
    rowsOf('{"2": -Infinity, "1": [NaN, 1.0], "s": "a \\"NaN\\"", "seed": 18446744073709551615}'),
  ).toEqual(["2 -Infinity", "1 (2) [NaN, 1.0]", 's "a "NaN""', "seed 18446744073709551615"]);
  expect(() => parseJson('{\n"a": 1\n"b": 2}', false)).toThrow("Line 3 is not valid JSON: comma expected.");
});

test("JSON Lines are read under either name, up to a line that is still being written", () => {
  for (const isLines of [true, false])
    expect(rowsOf('{"a": NaN}\n\n2\n{"a"', isLines)).toEqual(['line 1 {"a": NaN}', "line 3 2"]);
  expect(parseJson('1\n{"a"', true).notes.join()).toContain("Line 2 is not whole");
  expect(() => parseJson('1\n{"a"\n3\n', true)).toThrow("Line 2 is not valid JSON");
});

function npy(type: string, shape: string, items: ArrayBufferView, order = "False") {
  const header = `{'descr': ${type}, 'fortran_order': ${order}, 'shape': (${shape}), }`.padEnd(117);
  // At an odd offset, as a part of a larger message may be.
  return Buffer.concat([
    Buffer.from(`.\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"),
    new Uint8Array(items.buffer),
  ]).subarray(1);
}
const COUNTING = Float64Array.from({ length: 12 }, (_, n) => n);

test("an array's items are where numpy has them, in C's order and in Fortran's", () => {
  const slice = (order: string) => valuesOf(parseNpy(npy("'<f8'", "2, 3, 2", COUNTING, order)).table([1]));
  expect(slice("False")).toEqual({ 0: [6, 8, 10], 1: [7, 9, 11] });
  expect(slice("True")).toEqual({ 0: [1, 3, 5], 1: [7, 9, 11] });
  expect(valuesOf(parseNpy(npy("'<c16'", "2,", COUNTING)).table([]))).toEqual({ real: [0, 2], imag: [1, 3] });
  expect(valuesOf(parseNpy(npy("'<i8'", "", BigInt64Array.of(2n ** 53n + 1n))).table([]))).toEqual({
    value: [["9007199254740993"]],
  });
});

test.each([
  ["'>f8'", "12,", "big-endian"],
  ["'|O'", "1,", "pickled objects"],
  ["[('a', '<f8')]", "12,", "named fields"],
  ["'<M8[ns]'", "12,", "Only numbers and booleans"],
  ["'<f8'", "13,", "cut off"],
  ["'<f8'", "0, 3", "empty"],
])("an array of %s and shape (%s) is refused", (type, shape, cause) => {
  expect(() => parseNpy(npy(type, shape, COUNTING))).toThrow(cause);
});

test("any text or bytes give a result or a reason, and never a crash", () => {
  const unit = fc.constantFrom(...',;\t "\n#[]{}:-1.a\\'.split(""), "NaN", "# ", "\n\n");
  const array = npy("'<f8'", "3, 4", COUNTING);
  const survives = (read: () => unknown) => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
    }
  };
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), fc.nat(75), fc.nat(255), (text, at, byte) => {
      survives(() => valuesOf(csv(text).table));
      survives(() => parseJson(text, at % 2 === 0).tree.children?.slice(0, 9));
      survives(() => valuesOf(parseNpy(array.with(at, byte)).table([])));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
