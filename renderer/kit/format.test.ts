import { expect, test } from "vitest";
import { formatDuration, formatFile, formatNumber, formatShortDuration } from "./format.ts";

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
  const texts = [0, NaN, -Infinity, 0.20131375, 1e-9, 2.5e12].map(formatNumber);
  expect(texts).toEqual(["0", "NaN", "-Infinity", "0.201314", "1e-9", "2.5e+12"]);
});

test("only a file inside the workspace is shortened", () => {
  expect(formatFile("/lab/a/b.ts", "/lab")).toBe("a/b.ts");
  expect(formatFile("/lab2/b.ts", "/lab")).toBe("/lab2/b.ts");
});

test("a long duration fits a narrow cell", () => {
  expect([12, 100_000, 7_500_000].map(formatShortDuration)).toEqual(["12 ms", "1m 40s", "2h 5m"]);
});
