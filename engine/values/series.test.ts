import { AIMessage } from "@langchain/core/messages";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "./encode.ts";
import type { Encoded } from "./encoded.ts";
import { findPatch } from "./find-patch.ts";
import "./langchain-types.ts";
import { applyPatch, weigh } from "./patch.ts";
import { Series } from "./series.ts";

type Fields = Record<string, unknown>;

/** With the order of keys, which `toEqual` overlooks. */
const textOf = (node: Encoded): string => JSON.stringify(node);
const numbers = (length: number, from = 0): number[] => Array.from({ length }, (_, i) => Math.sin(from + i));

class Point {
  x = [1];
}

const MAKERS = [
  (n: number) => n,
  (n: number) => [NaN, -0, 0, undefined, null, "x".repeat(200)][n % 6],
  (n: number) => numbers(n % 2 === 0 ? n % 7 : 130),
  (n: number) => ({ n, inner: { list: [] } }),
  (n: number) => new Float64Array(numbers(n % 50)),
  (n: number) => new Map([[n, { n }]]),
  (n: number) => new Set([n]),
  (n: number) => new Date(n),
  (n: number) => new AIMessage(`${n}`),
  () => new Point(),
  () => Object.assign(new Error("e"), { list: [] }),
];

function objectsIn(value: unknown, found = new Set<object>()): Set<object> {
  if (typeof value !== "object" || value === null || found.has(value)) return found;
  found.add(value);
  const children = value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
  for (const child of children) objectsIn(child, found);
  return found;
}

/** Changes `target` in place, in the nth of the ways that its type has. */
function change(target: object, n: number, item: unknown): void {
  const pick = (...ways: (() => unknown)[]): void => void ways[n % ways.length]?.();
  const key = ["a", "b", "7", "3", "$", "content"][(n >> 3) % 6] as string;
  const set = (name: string | number, value = item): boolean => Reflect.set(target, name, value);
  const remove = (name: string | number): boolean => Reflect.deleteProperty(target, name);
  if (Array.isArray(target)) {
    const at = (n >> 3) % (target.length + 1);
    pick(
      () => target.push(item),
      () => target.splice(at, 0, item),
      () => target.splice(at, 1),
      () => set(at),
      () => remove(at),
      () => set("name"),
      () => target.reverse(),
    );
  } else if (target instanceof Float64Array) set(n % 50, n);
  else if (target instanceof Date) target.setTime(n);
  else if (target instanceof Map)
    pick(
      () => target.set(key, item),
      () => target.delete(key),
    );
  else if (target instanceof Set)
    pick(
      () => target.add(item),
      () => target.clear(),
    );
  else if (target instanceof AIMessage) set("content");
  else
    pick(
      () => set(key),
      () => set(key),
      () => remove(key),
      () => remove(key) && set(key),
      () => target instanceof Error || Object.setPrototypeOf(target, Point.prototype),
    );
}

const SMALL_MAKERS = MAKERS.slice(5, 10);

test.each([
  ["a value", () => MAKERS.map((make) => make(3))],
  ["a long list", () => numbers(70).map((_, n) => SMALL_MAKERS[n % SMALL_MAKERS.length]!(n))],
])(
  "after any changes in %s, a series gives what a fresh encoding does, and its patches add up",
  (name, made) => {
    const step = fc.tuple(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(MAKERS.length + 1));
    fc.assert(
      fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
        const state = { before: [], a: made(), b: {} };
        const [sender, receiver] = [new Series(), new Series()];
        // Those that have left the state too, which may be changed there and come back.
        const known = new Set<object>();
        receiver.apply({ to: sender.encode(state, {}) });
        for (const [which, how, n, kind] of steps) {
          // As a reducer does, which is when a list's items are joined in blocks.
          if (name === "a long list" && Array.isArray(state.a)) state.a = [...state.a];
          const objects = [...objectsIn(state, new Set())];
          for (const one of objects) known.add(one);
          const item = kind < MAKERS.length ? MAKERS[kind]?.(n) : [...known][n % known.size];
          change(
            (how % 5 === 0 ? [...known][which % known.size] : objects[which % objects.length])!,
            how,
            item,
          );
          const earlier = sender.latest as Encoded;
          const [node, fresh] = [sender.encode(state, {}), textOf(encode(state))];
          expect(textOf(node)).toBe(fresh);
          expect(node === earlier).toBe(fresh === textOf(earlier));
          expect(textOf(receiver.apply(findPatch(earlier, node) ?? null))).toBe(fresh);
        }
      }),
      { seed: 19, numRuns: 20 },
    );
  },
);

type Chat = { before: unknown[]; messages: AIMessage[]; after: unknown[] };

test.each<[string, (state: Chat, message: AIMessage) => unknown]>([
  ["is changed", (_, message) => Object.assign(message.response_metadata, { a: 1 })],
  ["gets a list with a named field", (_, message) => Object.assign(message.tool_calls!, { a: 1 })],
  ["is taken out", ({ messages }) => messages.splice(40, 1)],
  ["has a part that is also put earlier", ({ before }, message) => before.push(message.tool_calls)],
  ["is also put later", ({ after }, message) => after.push(message)],
  ["is in a second list too", ({ after, messages }) => after.push(...messages)],
])("a series sees when a message in a block %s", (_, alter) => {
  const state: Chat = { before: [], messages: [], after: [] };
  const series = new Series();
  const nodes = numbers(100).map((n) => {
    state.messages = [...state.messages, new AIMessage(`${n}`)];
    return series.encode(state, {}) as Record<"messages", Encoded[]>;
  });
  expect(nodes[99]!.messages[40]).toBe(nodes[40]!.messages[40]);
  alter(state, state.messages[40]!);
  const fresh = textOf(encode(state));
  expect(fresh).not.toBe(textOf(nodes[99]!));
  for (let again = 0; again < 3; again++) {
    expect(textOf(series.encode(state, {}))).toBe(fresh);
    state.messages = [...state.messages];
  }
});

test("an object in a block within a block is seen to be shared", () => {
  const state = { before: [] as unknown[], rows: numbers(32).map(() => numbers(32).map((x) => [x])) };
  const series = new Series();
  for (let pass = 0; pass < 4; pass++) {
    state.rows = state.rows.map((row) => (pass < 2 ? [...row] : row));
    series.encode(state, {});
  }
  state.before.push(state.rows[3]![5]);
  expect(textOf(series.encode(state, {}))).toBe(textOf(encode(state)));
});

test("a list's item may be an instance with very many fields", () => {
  const table = Object.assign(new Point(), numbers(100_000));
  const items = [table, ...numbers(15).map((x) => ({ x }))];
  const series = new Series();
  series.encode([...items], {});
  expect(textOf(series.encode([...items], {}))).toBe(textOf(encode(items)));
});

test("a named field of a long list is kept", () => {
  expect(encode(Object.assign(numbers(2000), { unit: "eV" }))).toMatchObject({ entries: [["unit", "eV"]] });
});

test("a patch turns any value into any other", () => {
  const bytes = fc
    .array(fc.nat(3), { maxLength: 12 })
    .map((runs) => new Uint8Array(runs.flatMap((n) => numbers(20 + n, n).map((x) => 99 * x))));
  const list = fc.array(fc.oneof(fc.nat(2), fc.array(fc.nat(1))), { maxLength: 30 });
  for (const values of [
    bytes,
    list,
    fc.jsonValue().map((value) => encode(value)),
  ] as fc.Arbitrary<Encoded>[]) {
    fc.assert(
      fc.property(values, values, (a, b) => {
        const patch = findPatch(a, b);
        expect(patch ? textOf(applyPatch(a, patch)) : textOf(a)).toBe(textOf(b));
        expect(patch === undefined).toBe(textOf(a) === textOf(b));
      }),
      { seed: 19 },
    );
  }
});

const rows = (length: number, from = 0) => numbers(length, from).map((x) => ({ x }));
const keyed = (keys: number[]): Fields => Object.fromEntries(keys.map((key) => [key, { key }]));
const evens = Array.from({ length: 2000 }, (_, i) => 2 * i);

test.each<[string, unknown, unknown]>([
  ["a window of numbers that slides", numbers(2000), numbers(2000, 3)],
  ["a long window of numbers that slides", numbers(20_000), numbers(20_000, 2)],
  ["a window of records that slides", rows(2000), rows(2000, 3)],
  ["a sorted list with a new item", rows(2000), rows(2000).toSpliced(900, 0, { x: 5 })],
  ["counts, of which two rise", Array(2000).fill(0), Array(2000).fill(0).with(7, 1).with(8, 1)],
  ["a typed window that slides", new Float64Array(numbers(2000)), new Float64Array(numbers(2000, 3))],
  ["a typed array that is filled", new Float64Array(2000), new Float64Array(2000).fill(0.3, 900, 909)],
  ["an object with a new number among its keys", keyed(evens), keyed([...evens, 901])],
  ["a map without its first key", new Map(rows(2000).entries()), new Map([...rows(2000).entries()].slice(1))],
  ["a text that goes on", { log: "x".repeat(9000) }, { log: `${"x".repeat(9000)}y` }],
])("the patch of %s is small", (_, earlier, later) => {
  const patch = findPatch(encode(earlier), encode(later))!;
  expect(weigh(patch)).toBeLessThan(300);
  expect(textOf(applyPatch(encode(earlier), patch))).toBe(textOf(encode(later)));
});

test("parts that have not changed count towards a value's limits", () => {
  const series = new Series();
  const state: Fields = { first: ["x".repeat(50_000_000)] };
  series.encode(state, {});
  state.second = "x".repeat(50_000_000);
  expect(() => series.encode(state, { label: "state" })).toThrow("state.second is past a value's limit");
});
