import v8 from "node:v8";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { Workspace } from "../../test/workspace.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import { copy, decode } from "./decode.ts";
import { encode } from "./encode.ts";
import { canonical } from "./hash.ts";

const space = new Workspace();
afterAll(() => space.remove());
const store = new ValueStore(space.dir);

const viaJournal = (value: unknown): any =>
  decode(store.get(JSON.parse(JSON.stringify(store.put(encode(value))))));
const viaWorker = (value: unknown): any => decode(v8.deserialize(v8.serialize(encode(value))));
const textOf = (value: unknown) => canonical(encode(value));

// The codec's own words, as users' keys and text.
const word = fc.constantFrom("$", "__proto__", "constructor", "hash", "ref", "json", "chunks", "0", "");
const anything = fc.anything({
  key: fc.oneof(word, fc.string({ maxLength: 4 })),
  values: [
    word,
    fc.string({ unit: "binary" }),
    fc.constantFrom("\ud800", null, undefined, true, false, -0, "long ".repeat(4000)),
    fc.double(),
    fc.integer(),
  ],
  withBigInt: true,
  withBoxedValues: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withSparseArray: true,
  withTypedArray: true,
  maxKeys: 4,
});
const seeded = { seed: 3, numRuns: 400 };
const printed = (value: unknown) => fc.stringify(value);

describe("any value", () => {
  test.each([
    ["a copy", copy],
    ["a worker's channel", viaWorker],
    ["the journal", viaJournal],
  ])("is exact after %s, and has the same canonical text", (_way, send) => {
    fc.assert(
      fc.property(anything, (value) => {
        const back = send(value);
        expect(printed(back)).toBe(printed(value));
        expect(textOf(back)).toBe(textOf(value));
      }),
      seeded,
    );
  });

  test("has the same canonical text whether its parts are shared or copied, in any key order", () => {
    fc.assert(
      fc.property(anything, anything, (a, b) => {
        expect(textOf({ z: a, y: b, x: [a] })).toBe(textOf({ x: [copy(a)], y: copy(b), z: copy(a) }));
      }),
      seeded,
    );
  });

  test("keeps the shape of its references, cycles included", () => {
    const links = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(links, (targets) => {
        const nodes = targets.map((_, i) => [new Map(), { $: 1 }, [], new Error("x"), {}][i % 5] as any);
        const get = (node: any, key: string) => (node instanceof Map ? node.get(key) : node[key]);
        const pairs = targets.flatMap((list, i) =>
          list.map((to, k) => [i, `k${k}`, to % nodes.length] as const),
        );
        for (const [i, key, to] of pairs) {
          if (nodes[i] instanceof Map) nodes[i].set(key, nodes[to]);
          else nodes[i][key] = nodes[to];
        }
        const back = viaJournal(nodes);
        expect(new Set(back).size).toBe(nodes.length);
        for (const [i, key, to] of pairs) expect(get(back[i], key)).toBe(back[to]);
      }),
      seeded,
    );
  });
});

test("values that only look alike have different canonical texts", () => {
  const long = "x".repeat(5000);
  // oxfmt-ignore
  const values = [
    0, -0, "0", 0n, false, null, undefined, NaN, "NaN", "", [], {}, [undefined], [null], Array(1), [[]], ["a,b"], ["a", "b"],
    { a: undefined }, { $: "undefined" }, new Map(), new Set(), new Date(0), new Uint8Array(8), new Float64Array(1),
    new Error("a"), new Error("b"), new TypeError("a"), long, `${long}y`, textOf(long),
  ];
  expect(new Set(values.map(textOf)).size).toBe(values.length);
});

test("a structure with much sharing is hashed without being written out", () => {
  let lattice: object = {};
  for (let i = 0; i < 200; i++) lattice = { left: lattice, right: lattice };
  expect(textOf(lattice).length).toBeLessThan(5000);
});

test("an error keeps its class, fields, causes and stack, even beside a field that cannot travel", () => {
  const cause = new AggregateError([new RangeError("far")], "all");
  const error = Object.assign(new TypeError("wrong", { cause }), { code: 7, socket: () => {} });
  const back = viaJournal(error);
  expect(back).toBeInstanceOf(TypeError);
  expect(back).toMatchObject({ message: "wrong", code: 7, socket: "[a function]", stack: error.stack });
  expect(back.cause.errors[0]).toBeInstanceOf(RangeError);
  expect(textOf(new TypeError("same"))).toBe(textOf(new TypeError("same")));
});

test("a view carries its own bytes and not its whole buffer", () => {
  const back = copy(new Float64Array(1000).fill(2).subarray(5, 7));
  expect(back.buffer.byteLength).toBe(16);
  expect(viaJournal(Buffer.from("é"))).toStrictEqual(Buffer.from("é"));
});

test.each([
  [{ fit: [1, () => 1] }, "result.fit[1] is a function"],
  [{ "a b": Symbol("s") }, 'result["a b"] is a symbol'],
  [new Map([["job", Promise.resolve()]]), /result\.job is a Promise.*Await it first/],
  [[new WeakMap()], "result[0] is a WeakMap"],
  [{ at: new URL("file:///a") }, "result.at is a URL"],
])("what cannot travel is refused with its path: %#", (value, message) => {
  expect(() => encode(value, { label: "result" })).toThrow(message);
});

describe("limits", () => {
  const nested = (depth: number) => {
    let value: unknown = 1;
    for (let i = 0; i < depth; i++) value = new Map([["in", value]]);
    return value;
  };

  test("500 levels travel, and 501 are refused", () => {
    expect(textOf(viaWorker(viaJournal(nested(500))))).toBe(textOf(nested(500)));
    expect(() => encode(nested(501))).toThrow(/^value(\.in){12}… is nested more than 500 levels deep/);
  });

  test.each([
    [() => Array(2 ** 32 - 1), /value\.big is past .* 10 million elements.*typed array/],
    [() => "x".repeat(80_000_001), /value\.big is past .* 80 million characters.*file\(path\)/],
    [() => new ArrayBuffer(2 ** 30 + 1), /value\.big is past .* 1 GiB.*file\(path\)/],
    [() => Array(81).fill("x".repeat(1e6)), /value\.big\[80\] is past/],
  ])("a value that is too large is refused before it is copied: %#", (make, message) => {
    expect(() => encode({ big: make() })).toThrow(message);
  });
});
