import { expect, test } from "vitest";
import { csvText } from "./csv-text.ts";

const line = (...cells) => csvText([cells]).slice(1, -2);

test("is marked as UTF-8 and ends each row as spreadsheets do", () => {
  expect(csvText([["é"], [1]])).toBe('\uFEFF"é"\r\n1\r\n');
});

test("keeps commas, quotes and line breaks inside their cell", () => {
  expect(line('a,"b"\nc', "x;y")).toBe('"a,""b""\nc","x;y"');
});

test.each(["=1+1", "+1", "-1+2", "@SUM(A1)", "  =1", "\tx", "＝1"])("%j is text, not a formula", (text) => {
  expect(line(text)).toBe(`"'${text}"`);
});

test("numbers stay numbers, and missing, NaN and zero differ", () => {
  expect(line(-1.5, 0, null, NaN, -Infinity, true)).toBe(`-1.5,0,,"NaN","'-Infinity",true`);
});
