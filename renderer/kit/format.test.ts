import { expect, test } from "vitest";
import {
  columnFormat,
  digitsToTell,
  formatDuration,
  formatFile,
  formatNumber,
  formatShortDuration,
} from "./format.ts";

test.each([
  [null, "–"],
  [0.2, "<1 ms"],
  [999.4, "999 ms"],
  [999.6, "1.00 s"],
  [9999, "10.0 s"],
  [59_990, "1 min 0 s"],
  [3_599_900, "1 h 0 min"],
  [93_780_000, "26 h 3 min"],
])("%s ms reads as %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test("zero, NaN and the extremes each read as themselves", () => {
  const texts = [0, NaN, -Infinity, 0.20131375, 1e-9, 2.5e12, 1234567].map((value) => formatNumber(value));
  expect(texts).toEqual(["0", "NaN", "-Infinity", "0.201314", "1e-9", "2.5e+12", "1234567"]);
});

test("numbers that differ get the digits to show it, unless that is rounding error", () => {
  const energies = [-1234.567891, -1234.567912, -1000, NaN];
  expect(energies.map((value) => formatNumber(value, digitsToTell(energies)))).toEqual([
    "-1234.56789",
    "-1234.56791",
    "-1000",
    "NaN",
  ]);
  expect(digitsToTell([0.1 + 0.2, 0.3, undefined])).toBe(6);
});

test("only a file inside the workspace is shortened", () => {
  expect(formatFile("/lab/a/b.ts", "/lab")).toBe("a/b.ts");
  expect(formatFile("/lab2/b.ts", "/lab")).toBe("/lab2/b.ts");
});

test("a long duration fits a narrow cell", () => {
  expect([12, 100_000, 7_500_000].map(formatShortDuration)).toEqual(["12 ms", "1m 40s", "2h 5m"]);
});

test.each([
  [[1.6384e-6, 1.71799, 0, NaN], "1.63840e-6 1.71799e+0 0 NaN"],
  [[1e-5, 0.001], "1e-5 1e-3"],
  [[0.5, -12.25, 3, Infinity], "0.50 -12.25 3.00 Infinity"],
  [[7, 123456789], "7 123456789"],
])("the column %j has one notation", (values, written) => {
  expect(values.map(columnFormat(values)).join(" ")).toBe(written);
});
