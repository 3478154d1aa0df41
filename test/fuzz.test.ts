// Damaged input to the parsers that we wrote. Packs and imported traces have theirs beside their code.
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeMessage, MalformedMessage, MessageReader } from "../engine/backends/protocol/encoding.ts";
import { InputError } from "../engine/system/input-error.ts";
import { decode } from "../engine/values/decode.ts";
import { encode } from "../engine/values/encode.ts";
import { filterRuns } from "../engine/views/run-table/filter.ts";
import { facts } from "../engine/views/run-table/fixtures/facts.ts";
import { filterRows } from "../engine/views/tasks/field-filter.ts";

const SEEDED = { seed: 23, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

/** What `parse` throws, if anything. */
function refusalOf(parse: () => unknown): unknown {
  try {
    parse();
    return undefined;
  } catch (error) {
    return error;
  }
}

test("a damaged stream gives the messages before the damage, and then at worst a refusal", () => {
  const first = { t: "load", module: "m" };
  const second = { t: "result", value: encode([1n, Uint8Array.of(1, 2)]), timeoutMs: Infinity };
  const [intact, rest] = [first, second].map((message) => Buffer.concat(encodeMessage(message)));
  const flips = fc.array(fc.tuple(fc.nat(rest.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.property(flips, fc.integer({ min: 1, max: 50 }), (changes, size) => {
    const stream = Buffer.concat([intact, rest, intact]);
    for (const [at, byte] of changes) stream[intact.length + at] = byte;
    const read: unknown[] = [];
    const reader = new MessageReader((message) => read.push(message));
    const refusal = refusalOf(() => {
      for (let at = 0; at < stream.length; at += size) reader.push(stream.subarray(at, at + size));
    });
    expect(read[0]).toEqual(first);
    expect(refusal === undefined || refusal instanceof MalformedMessage).toBe(true);
    // Whoever takes a message reads its fields.
    expect(read.filter((message) => typeof message !== "object" || message === null)).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

const VECTORS = Object.values<{ node: unknown }[]>(
  JSON.parse(
    fs.readFileSync(new URL("../python/tests/vectors.json", import.meta.url), "utf8"),
    (_key, node) => (node?.hex === undefined ? node : new Uint8Array(Buffer.from(node.hex, "hex"))),
  ),
).flatMap((vectors) => vectors.map(({ node }) => node));

/** Each object and array in it. */
function containersOf(node: any): any[] {
  const isContainer = typeof node === "object" && node !== null && !(node instanceof Uint8Array);
  return isContainer ? [node, ...Object.values(node).flatMap(containersOf)] : [];
}

test("a damaged value is refused, or read as one that can be recorded again", () => {
  const strays = [
    null,
    -1,
    1000,
    "",
    "constructor",
    "__proto__",
    [],
    {},
    [[]],
    JSON.parse('{"__proto__":{"a":1}}'),
  ];
  const replacement = fc.constantFrom(...strays, ...VECTORS);
  const property = fc.property(
    fc.constantFrom(...VECTORS),
    fc.nat(),
    fc.nat(),
    replacement,
    (node, n, k, stray) => {
      const damaged = [structuredClone(node)];
      const containers = containersOf(damaged);
      const container = containers[n % containers.length];
      const keys = Object.keys(container);
      container[keys[k % keys.length] ?? 0] = structuredClone(stray);
      const before = structuredClone(damaged);
      let value: unknown;
      const refusal = refusalOf(() => void (value = decode(damaged as never)));
      expect(damaged).toEqual(before);
      expect(Object.keys(Object.prototype)).toEqual([]);
      if (refusal === undefined) encode(value, { lenient: true });
    },
  );
  fc.assert(property, SEEDED);
});

test("a part of an unknown kind is refused, and never read as undefined", () => {
  expect(() => decode([{ $: "matrix" }])).toThrow('its "matrix" cannot be read');
});

const WORDS = [
  "rate",
  "loss",
  "tag",
  "status",
  "started",
  "duration",
  "size",
  "run.",
  "setting.",
  "x",
  "constructor",
  "__proto__",
];
const MARKS = ["=", "!=", "<", ">=", "~", '"', "'", "[", "]", "{", ",", " ", " ", "\\", "(", "*", "−", "\0"];
const VALUES = ["1", "-0", "1e999", "nan", "done", "today", "2026-02-31", "5min", "2GB", "missing", "and"];
const filters = fc
  .array(
    fc.oneof(
      fc.constantFrom(...WORDS),
      fc.constantFrom(...MARKS),
      fc.constantFrom(...VALUES),
      fc.string({ unit: "binary", maxLength: 2 }),
    ),
  )
  .map((pieces) => pieces.join(""));

const RUNS = [facts("a", { rate: 1 }, { loss: "NaN" }), facts("b", { rate: "fast", x: null }, {})];
const ROWS = [
  {
    paths: new Map([
      ["rate", 0],
      ["x", 1],
    ]),
    cells: [1, "Cu"],
  },
  { paths: new Map([["rate", 0]]), cells: [null] },
].map((row, id) => ({ ...row, id, uid: `task.${id}`, name: "t", seconds: null }));

test.each<[string, unknown[], (items: any[], filter: string) => unknown[]]>([
  ["runs", RUNS, filterRuns],
  ["tasks", ROWS, filterRows],
])("any filter of %s keeps some of them, or is refused in words", (_what, items, filter) => {
  const property = fc.property(filters, (text) => {
    const refusal = refusalOf(() => expect(items).toEqual(expect.arrayContaining(filter(items, text))));
    expect(refusal ?? new InputError("")).toBeInstanceOf(InputError);
  });
  fc.assert(property, SEEDED);
});
