import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { encode } from "../../values/encode.ts";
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
