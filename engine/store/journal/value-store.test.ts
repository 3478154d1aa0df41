import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { encode } from "../../values/encode.ts";
import { isSame } from "../../values/find-patch.ts";
import { Series } from "../../values/series.ts";
import { DiskFiles } from "./disk-files.ts";
import { ValueReader } from "./value-reader.ts";
import { ValueStore } from "./value-store.ts";

const filesOf = (dir: string) =>
  fs.readdirSync(path.join(dir, "values")).map((name) => path.join(dir, "values", name));

test("an unchanged value is stored once", () => {
  const { dir } = workspace();
  const store = new ValueStore(dir);
  const field = new Float64Array(100_000).fill(0.5);
  store.put(encode([field]));
  store.put(encode({ again: field.slice() }));
  expect(filesOf(dir).map((file) => fs.statSync(file).size)).toEqual([800_000]);
});

test("a list that grows by appending takes space in proportion to its length", () => {
  const spaceFor = (length: number) => {
    const { dir } = workspace();
    const store = new ValueStore(dir);
    const list = [];
    let lines = 0;
    while (list.length < length) {
      list.push({ step: list.length, note: "x".repeat(400) });
      const stored = store.put(encode(list));
      lines += JSON.stringify(stored).length;
      if (list.length === length) expect(new ValueStore(dir).get(stored)).toEqual(list);
    }
    return filesOf(dir).reduce((sum, file) => sum + fs.statSync(file).size, lines);
  };
  expect(spaceFor(400) / spaceFor(200)).toBeLessThan(2.2);
});

test("the record of a long list or a large object stays short, and one more item costs little", () => {
  const { dir } = workspace();
  const items = Array.from({ length: 3001 }, (_, n) => `${n} ${"x".repeat(1000)}`);
  const asObject = (list: string[]) => Object.fromEntries(list.map((item, n) => [`key ${-n}`, item]));
  for (const form of [(list: string[]) => list, asObject]) {
    new ValueStore(dir).put(encode(form(items.slice(0, -1))));
    const before = filesOf(dir).length;
    const stored = new ValueStore(dir).put(encode(form(items)));
    expect(JSON.stringify(stored).length).toBeLessThan(9000);
    expect(filesOf(dir).length - before).toBeLessThan(2);
    expect(Object.entries(new ValueStore(dir).get(stored)!)).toEqual(Object.entries(form(items)));
  }
});

test("a stored value that is missing or cut short is named, and never given as if it were whole", () => {
  const { dir } = workspace();
  const stored = new ValueStore(dir).put(encode(new Uint8Array(50_000).fill(1)));
  const [file] = filesOf(dir);
  fs.truncateSync(file!, 8);
  expect(() => new ValueStore(dir).get(stored)).toThrow(`${file} is damaged`);
  new ValueStore(dir).put(encode(new Uint8Array(50_000).fill(1)));
  expect(new ValueStore(dir).get(stored)).toMatchObject({ bytes: { length: 50_000 } });
  fs.rmSync(file!);
  expect(() => new ValueStore(dir).get(stored)).toThrow(`${file} is missing`);
});

test("a stored value that has its length and not its content is mended when it is next stored", () => {
  const { dir } = workspace();
  const value = encode("x".repeat(50_000));
  const stored = new ValueStore(dir).put(value);
  const [file] = filesOf(dir);
  fs.writeFileSync(file!, Buffer.alloc(fs.statSync(file!).size));
  expect(() => new ValueStore(dir).get(stored)).toThrow("is damaged");
  new ValueStore(dir).put(value);
  expect(new ValueStore(dir).get(stored)).toBe(value);
});

test("a state that grows and changes in place takes linear space, and each of its versions reads from few files", () => {
  const { dir } = workspace();
  const [store, series] = [new ValueStore(dir), new Series()];
  const state = {
    notes: {} as Record<string, { text: string; visits: number }>,
    field: new Float64Array(9000),
  };
  const versions = [];
  const space = [];
  let lines = 0;
  for (let i = 0; i < 600; i++) {
    state.notes[`note ${i}`] = { text: `${i}`.padEnd(1000, "x"), visits: 0 };
    state.notes[`note ${i >> 1}`]!.visits++;
    state.field[(i * 7919) % 9000] = i;
    const stored = JSON.stringify(store.put({ state: series.encode(state, {}) }));
    lines += stored.length;
    if (i % 37 === 0 || i === 599) versions.push({ stored, value: encode({ state }) });
    if (i === 59 || i === 599)
      space.push(filesOf(dir).reduce((sum, file) => sum + fs.statSync(file).size, lines));
  }
  expect(space[1]! / space[0]!).toBeLessThan(15);
  for (const { stored, value } of versions) {
    const files = new DiskFiles(dir);
    const read = vi.spyOn(files, "read");
    const found = new ValueReader(files).get(JSON.parse(stored));
    expect(isSame(found, value)).toBe(true);
    expect(read.mock.calls.length).toBeLessThan(100);
  }
});

test("a state that is all new each time, or holds its earlier self, reads back as it was", () => {
  const { dir } = workspace();
  const [store, series] = [new ValueStore(dir), new Series()];
  const first = { weights: Array.from({ length: 200 }, (_, i) => Math.sin(i)) };
  for (const state of [first, { weights: first.weights.map(Math.cos) }, 0, first, { first }, first, first]) {
    const stored = store.put(series.encode(state, {}));
    expect(new ValueStore(dir).get(stored)).toEqual(state);
  }
});
