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

test("after any changes in place, a series gives what a fresh encoding does, and its patches add up to that", () => {
  const step = fc.tuple(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(MAKERS.length + 1));
  fc.assert(
    fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
      const state = { a: MAKERS.map((make) => make(3)), b: {} };
      const [sender, receiver] = [new Series(), new Series()];
      // Those that have left the state too, which may be changed there and come back.
      const known = new Set<object>();
      receiver.apply({ to: sender.encode(state, {}) });
      for (const [which, how, n, kind] of steps) {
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
    { seed: 19, numRuns: 30 },
  );
});

test.each<[string, (state: { before: unknown[]; message: AIMessage; after: unknown[] }) => unknown]>([
  ["filled", ({ message }) => Object.assign(message.response_metadata, { a: 1 })],
  ["given a named field", ({ message }) => Object.assign(message.tool_calls!, { a: 1 })],
  ["also put earlier", ({ message, before }) => before.push(message.tool_calls)],
  ["also put later", ({ message, after }) => after.push(message.additional_kwargs)],
])("a series sees when an empty part of a message is %s", (_, alter) => {
  const [state, series] = [{ before: [], message: new AIMessage("hi"), after: [] }, new Series()];
  const first = [series.encode(state, {}), series.encode(state, {})][1]!;
  alter(state);
  expect(textOf(series.encode(state, {}))).toBe(textOf(encode(state)));
  expect(textOf(encode(state))).not.toBe(textOf(first));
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
