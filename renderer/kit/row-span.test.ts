import { expect, test } from "vitest";
import { nudgeAt, skippedAt } from "./row-span.ts";

test("both ends of a very long list are reached, by a leap or by small steps", () => {
  expect([0, 0.01, 0.5, 0.99, 1].map((share) => skippedAt(share, 800))).toEqual([0, 0, 400, 800, 800]);
  expect([0, 0.5, 1].map((share) => nudgeAt(share, 300, 800))).toEqual([-300, 0, 500]);
});
