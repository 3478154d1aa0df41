import { expect, test } from "vitest";
import { cellText } from "./cell-text.ts";

test("missing, null, NaN and zero look different, and no number is rounded to another", () => {
  const cells = [
    undefined,
    null,
    { numeral: "NaN" },
    0,
    { numeral: "2.0" },
    -3.14159,
    4e-9,
    { numeral: "1180591620717411303424" },
  ];
  const texts = cells.map((cell) => cellText(cell, { exponent: false, digits: 2 }).text);
  expect(texts).toEqual(["–", "null", "NaN", "0.00", "2.00", "-3.14", "4e-9", "1180591620717411303424"]);
  expect(cellText(1234.5, { exponent: false, digits: 0 }).text).toBe("1234.5");
});
