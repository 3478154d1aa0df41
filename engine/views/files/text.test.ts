import fc from "fast-check";
import { expect, test } from "vitest";
import { findText, PIECE_BYTES, textPiece } from "./text.ts";

function fileOf(text: string, missing = 0) {
  const bytes = Buffer.from(text);
  const read = async (offset: number, length: number) => bytes.subarray(offset, offset + length);
  return { size: bytes.length, missing, read };
}

const texts = fc
  .array(fc.tuple(fc.constantFrom("a", "é", "€", "😀", "\n", "ab\r\n"), fc.nat(20_000)), { maxLength: 8 })
  .map((runs) => runs.map(([unit, count]) => unit.repeat(count)).join(""));

test("pieces add up to the whole text, from any place and in both directions", async () => {
  const whole = fc.asyncProperty(texts, fc.nat(400_000), async (text, around) => {
    const file = fileOf(text);
    const pieces = [await textPiece(file, { around })];
    while (pieces[0].from > 0) pieces.unshift(await textPiece(file, { before: pieces[0].from }));
    while (pieces.at(-1)!.to < file.size) pieces.push(await textPiece(file, { after: pieces.at(-1)!.to }));
    expect(pieces.map(({ parts }) => parts.join("")).join("") === text).toBe(true);
    expect(Math.max(...pieces.map(({ from, to }) => to - from))).toBeLessThan(2 * PIECE_BYTES);
  });
  await fc.assert(whole, { seed: 18, numRuns: 60 });
});

test("a match is found across two blocks, in either direction and case, and is marked", async () => {
  const at = 2 ** 20 - 3;
  const file = fileOf(`${"x".repeat(at)}Énergie (eV)${"x".repeat(2 ** 20)}`);
  const match = { at, bytes: 13 };
  expect(await findText(file, "ÉNERGIE (ev)", 0, false)).toEqual({ match, next: null });
  expect(await findText(file, "ÉNERGIE (ev)", file.size, true)).toEqual({ match, next: null });
  expect(await findText(file, "Énergie", at + 1, false)).toEqual({ match: null, next: null });
  expect(await findText(file, "Énergie", at, true)).toEqual({ match: null, next: null });
  expect((await findText(file, "x.", 0, false)).match).toBeNull();
  expect((await textPiece(file, { around: at, marks: 13 })).parts[1]).toBe("Énergie (eV)");
});

test("a search of a huge file gives way, and says where to go on", async () => {
  const block = Buffer.alloc(2 ** 21, "x");
  const file = {
    size: 1e9,
    missing: 0,
    read: async (_: number, length: number) => block.subarray(0, length),
  };
  expect(await findText(file, "y", 5, false)).toEqual({ match: null, next: 5 + 2 ** 26 });
});

test("the part of a log that an export lacks is never read", async () => {
  const file = fileOf("lost\nkept\n", 5);
  expect((await textPiece(file, { after: 0 })).parts).toEqual(["kept\n"]);
  expect((await findText(file, "lost", 10, true)).match).toBeNull();
});
