import { expect, test } from "vitest";
import { diff } from "../../values/diff.ts";
import { encode } from "../../values/encode.ts";
import { contentKey } from "./compared-shapes.ts";
import { betweenLanguages, withinLanguage } from "./likeness.ts";
import { within } from "./tolerance.ts";

const python = (type: string, value: any, more = {}) => ({ $: "python", type, value, ...more });
const float = (text: string) => ({ $: "number", text });
const point = (name: string, fields: any) => python("dataclass", fields, { class: `m:${name}` });
const pickle = (repr: string, digest: string) => python("pickle", null, { repr, digest });
const datetime = (text: string) => python("datetime", null, { text, ms: Date.parse(text) });
const array = (dtype: string, items: any, shape = [items.length]) => ({
  ...(encode(items) as {}),
  dtype,
  shape,
});
const doubles = (items: number[], shape?: number[]) => array("float64", Float64Array.from(items), shape);
const agree = (left: any, right: any, likeness) => [...diff(left, right, likeness)].length === 0;

const ALWAYS = {
  "a whole float": [float("0.0"), 0],
  "a numpy scalar": [python("numpy", float("2.0"), { dtype: "float32" }), 2],
  "a large integer": [float("1e+22"), encode(10n ** 22n)],
  dtypes: [doubles([1, 2]), array("int32", Int32Array.of(1, 2))],
  "a set's order": [encode(new Set(["a", 10, 2])), encode(new Set([2, "a", 10]))],
  "a map's order": [
    encode(
      new Map([
        [1, "a"],
        [2, "b"],
      ]),
    ),
    encode(
      new Map([
        [2, "b"],
        [1, "a"],
      ]),
    ),
  ],
  "a pickle's address": [pickle("<Fit at 0x1>", "a"), pickle("<Fit at 0x2>", "a")],
};
const BETWEEN_LANGUAGES = {
  "a tuple": [python("tuple", [1, 2]), [1, 2]],
  "a dataclass": [point("Point", { x: 1 }), { x: 1 }],
  "a typed array": [doubles([1, 2]), encode(Float64Array.of(1, 2))],
  rows: [doubles([1, 2], [2, 1]), [[1], [2]]],
  "a key's case": [{ best_x: 1 }, { bestX: 1 }],
  "an enum": [python("enum", { name: "A", value: "a" }, { class: "m:Kind" }), "a"],
  nothing: [null, encode(undefined)],
  "an instant": [datetime("2020-01-01T01:00:00.123000+01:00"), encode(new Date("2020-01-01T00:00:00.123Z"))],
};
const NEVER = {
  "a boolean": [true, 1],
  text: ["1", float("1.0")],
  "zero's sign": [float("-0"), 0],
  "an integer that no float is": [float("9007199254740992.0"), encode(2n ** 53n + 1n)],
  "two classes of Python's": [point("Point", { x: 1 }), point("Dot", { x: 1 })],
  "a field": [point("Point", { x: 1 }), { x: 2 }],
  "a missing key": [{ x: null }, {}],
  "a key in both spellings": [{ best_x: 1 }, { bestX: 2, best_x: 1 }],
  "a value under another spelling": [{ best_x: 1 }, { bestX: 2 }],
  "a set and a list": [encode(new Set([1])), [1]],
  "a list's order": [python("tuple", [1, 2]), [2, 1]],
  "an array's shape": [doubles([1, 2], [2, 1]), doubles([1, 2], [1, 2])],
  microseconds: [datetime("2020-01-01T00:00:00.123400+00:00"), encode(new Date("2020-01-01T00:00:00.123Z"))],
  "pickles of one repr": [pickle("Ridge()", "a"), pickle("Ridge()", "b")],
};

test.each([
  ["always agree", ALWAYS, [true, true]],
  ["agree only between languages", BETWEEN_LANGUAGES, [false, true]],
  ["never agree", NEVER, [false, false]],
])("values that %s", (_, pairs, expected) => {
  for (const [name, [a, b]] of Object.entries<any[]>(pairs)) {
    expect([agree(a, b, withinLanguage), agree(a, b, betweenLanguages)], name).toEqual(expected);
    expect([agree(b, a, withinLanguage), agree(b, a, betweenLanguages)], name).toEqual(expected);
    if (expected[1]) expect(contentKey(a), name).toBe(contentKey(b));
  }
});

test("a tolerance reaches whole floats, numpy's scalars and the items of its arrays", () => {
  const left = [float("1.0"), python("numpy", 0.1), doubles([1, 0.1])];
  const right = [1 + 1e-7, 0.1 + 1e-9, array("float32", Float32Array.of(1, 0.1))];
  const found = [...diff(left, right, withinLanguage)];
  expect(found.map(({ path }) => path)).toEqual([[0], [1], [2, 1]]);
  expect(found.filter((one) => !within({ relative: 1e-6 }, one.left, one.right))).toEqual([]);
});

test("pickles that print alike are shown apart", () => {
  expect([...diff(pickle("Ridge()", "a"), pickle("Ridge()", "b"))]).toEqual([
    { path: [], left: "Ridge() #a", right: "Ridge() #b" },
  ]);
});
