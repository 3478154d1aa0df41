// python/tests/test_vectors.py holds Python's codec to the same file.
import fs from "node:fs";
import vm from "node:vm";
import { expect, test } from "vitest";
import { decode } from "./decode.ts";
import { encode } from "./encode.ts";
import { unshare, type Encoded } from "./encoded.ts";
import { canonical } from "./hash.ts";
import { toJson } from "./inspect.ts";
import { pythonPreview } from "./python-preview.ts";

type Vector = { python: string; javascript: string; shown?: string; node: any };

const { fromPython, fromJavaScript } = JSON.parse(
  fs.readFileSync(new URL("../../python/tests/vectors.json", import.meta.url), "utf8"),
  (_key, node) => (node?.hex === undefined ? node : new Uint8Array(Buffer.from(node.hex, "hex"))),
) as Record<string, Vector[]>;
const nodeOf = (start: string) => fromPython.find(({ python }) => python.startsWith(start))!.node;

test.each(fromPython)("$python is read as the nearest type", ({ javascript, node }) => {
  expect(decode(node)).toStrictEqual(vm.runInThisContext(javascript));
});

test.each(fromPython.filter(({ shown }) => shown))("$python is shown as $shown", ({ shown, node }) => {
  expect(pythonPreview(unshare(node))).toBe(shown);
});

test.each(fromPython.filter(({ node }) => node.type !== "bytes"))(
  "$python is itself again when it is passed on",
  ({ node }) => expect(encode(decode(node))).toStrictEqual(node),
);

test.each(fromJavaScript)("$javascript is written as its vector", ({ javascript, node }) => {
  expect(encode(vm.runInThisContext(javascript))).toStrictEqual(node);
});

test("a change in TypeScript is never lost to what the value was in Python", () => {
  const [point, rows, date] = ["Point", "pd.DataFrame", "datetime"].map(
    (name) => decode(nodeOf(name)) as any,
  );
  point.x = 7;
  rows[1].e = 7.5;
  date.setTime(7);
  expect(encode(point)).toMatchObject({ class: "samples:Point", value: { x: 7 } });
  expect(encode(rows)).toMatchObject([{ e: 0.5 }, { e: 7.5 }]);
  expect(encode(date)).toEqual({ $: "date", ms: 7 });
});

test("a float that TypeScript changes is a float still", () => {
  const cell = decode([{ $: "number", text: "4.0" }, 4]) as number[];
  expect(encode(cell.fill(5))).toEqual([{ $: "number", text: "5.0" }, 5]);
});

test("an array has its shape, and as JSON its rows", () => {
  const node = nodeOf("np.array([[1.0");
  expect((decode(node) as any).shape).toEqual([2, 2]);
  expect(toJson([node, nodeOf("[np.float32"), nodeOf("pd.Series")])).toEqual([
    [
      [1, 2.5],
      [3, 4],
    ],
    [0.5, 2, true],
    [0.5, 2],
  ]);
});

test("a pickle is opaque, is passed on whole, and is known by its content's digest alone", () => {
  const pickle = (digest: string, byte: number): Encoded => {
    const bytes = new Uint8Array([byte]);
    return { $: "python", type: "pickle", class: "lab:Model", repr: `<Model at ${byte}>`, digest, bytes };
  };
  expect(String(decode(pickle("a", 1)))).toBe("<Model at 1>");
  expect(encode({ model: decode(pickle("a", 1)) })).toEqual({ model: pickle("a", 1) });
  expect(canonical(pickle("a", 1))).toBe(canonical(pickle("a", 2)));
  expect(canonical(pickle("a", 1))).not.toBe(canonical(pickle("b", 1)));
});
