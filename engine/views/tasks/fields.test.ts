import { expect, test } from "vitest";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { exactJson } from "./field-value.ts";
import { argumentFields, resultFields, type Fields } from "./fields.ts";

const texts = (fields: Fields): Record<string, string> =>
  Object.fromEntries([...fields].map(([path, node]) => [path, exactJson(node)]));
const python = (type: string, value: Encoded, more = {}): Encoded => ({ $: "python", type, value, ...more });
const FILE = { $: "custom", type: "file", data: { name: "POSCAR", size: 3, hash: "ab" } };

test("arguments go by their parameters' names, by keyword, or else by position", () => {
  const args = [{ Cu: 3, "a.b": 1 }, FILE, 7, python("keywords", { fmax: 0.05 })];
  expect(texts(argumentFields(args, ["mix", ""]))).toEqual({
    "args.mix.Cu": "3",
    'args.mix["a.b"]': "1",
    "args[1]": '"POSCAR"',
    "args[2]": "7",
    "args.fmax": "0.05",
  });
  expect(texts(argumentFields([{ metal: "Cu" }]))).toEqual({ "args.metal": '"Cu"' });
  expect(texts(argumentFields([FILE]))).toEqual({ "args[0]": '"POSCAR"' });
});

test("missing, null, NaN and zero stay apart, and no digit is lost", () => {
  const result = { a: undefined, b: null, c: NaN, d: 0, e: -0, f: 2n ** 70n, g: 0.1 + 0.2 };
  expect(texts(resultFields(encode(result)))).toEqual({
    "result.b": "null",
    "result.c": "NaN",
    "result.d": "0",
    "result.e": "-0",
    "result.f": "1180591620717411303424",
    "result.g": "0.30000000000000004",
  });
  expect(resultFields(encode(undefined)).size).toBe(0);
});

test("a short list is taken apart, and a long one, a matrix or a wide record stays whole", () => {
  const wide = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`k${n}`, n]));
  const result = { x: [0.25, 0.75], curve: new Float64Array(7).fill(NaN), m: [[1], [2]], none: [], wide };
  expect(texts(resultFields(encode(result)))).toEqual({
    "result.x[0]": "0.25",
    "result.x[1]": "0.75",
    "result.curve": "[NaN,NaN,NaN,NaN,NaN,NaN,NaN]",
    "result.m": "[[1],[2]]",
    "result.none": "[]",
    "result.wide": JSON.stringify(wide),
  });
});

test("Python's dataclasses, tuples, enums, numpy scalars and Atoms", () => {
  const atoms = python("Atoms", { numbers: [29, 29], results: { energy: -1.5 } }, { formula: "Cu2" });
  const fields = {
    energy: python("numpy", { $: "number", text: "2.0" }, { dtype: "float64" }),
    phase: python("enum", { name: "FCC", value: 1 }, { class: "lab:Phase" }),
  };
  const result = python("tuple", [python("dataclass", fields, { class: "lab:Relaxed" }), atoms]);
  expect(texts(resultFields(result))).toEqual({
    "result[0].energy": "2.0",
    "result[0].phase": '"FCC"',
    "result[1].formula": '"Cu2"',
    "result[1].numbers": "[29,29]",
    "result[1].results.energy": "-1.5",
  });
});
