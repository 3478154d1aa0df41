// The task table's filter on values, as in `energy < -3 formula ~ Cu`.
import { namesText, ORDERS, plainSigns, QUOTED, unquoted } from "../panes/filter-text.ts";
import { InputError } from "../../system/input-error.ts";
import { isPreview, numberIn, textOf } from "./cells.ts";
import { cellAt, pathsOf, type FieldRow } from "./field-index.ts";
import type { FieldCell } from "./protocol.ts";

const TERM = new RegExp(
  String.raw`((?:\["[^"]*"\]|[^\s<>=!~"'])+)\s*(<=|>=|!=|==?|<|>|~)\s*(${QUOTED}|\S*)|(${QUOTED}|\S+)`,
  "g",
);
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const NAMED_NUMBERS = new Map([
  ["nan", NaN],
  ["inf", Infinity],
  ["infinity", Infinity],
  ["-inf", -Infinity],
  ["-infinity", -Infinity],
]);

type Test = (row: FieldRow) => boolean;

/** Keeps the rows that meet every term. A word with no field is looked for in all of a row's values. */
export function filterRows(rows: FieldRow[], text: string): FieldRow[] {
  if (rows.length === 0) return rows;
  const tests = [...plainSigns(text).matchAll(TERM)].flatMap(
    ([term, name = "", sign = "", value = "", word]): Test[] => {
      if (word === undefined) return [comparison(rows, name, sign, value.replace(/,$/, ""))];
      if (/^(and|&&|,)$/i.test(word)) return [];
      if (/^(or|\|\|)$|^[<>=!~]/i.test(word))
        throw new InputError(
          `"${term}" is no condition. Write them as in energy < -3 formula ~ Cu: all must hold.`,
        );
      const part = unquoted(word).toLowerCase();
      return [({ cells }) => cells.some((cell) => textOf(cell).toLowerCase().includes(part))];
    },
  );
  return rows.filter((row) => tests.every((test) => test(row)));
}

function comparison(rows: FieldRow[], name: string, sign: string, typed: string): Test {
  const path = pathNamed(name, rows);
  if (typed === "") throw new InputError(`Give a value after "${name} ${sign}".`);
  const value = unquoted(typed);
  const number = value === typed ? numberOf(value) : undefined;
  const order = ORDERS.get(sign);
  const on =
    (test: (cell: FieldCell) => boolean): Test =>
    (row) => {
      const cell = cellAt(row, path);
      return cell !== undefined && test(cell);
    };
  if (sign === "~") return on((cell) => textOf(cell).toLowerCase().includes(value.toLowerCase()));
  if (!order && typed.toLowerCase() === "missing") return (row) => row.paths.has(path) === (sign === "!=");
  const isNull = /^(null|none)$/i.test(typed);
  const isNumeric = rows.some((row) => numberIn(cellAt(row, path)) !== undefined);
  const hasText = rows.some((row) => typeof cellAt(row, path) === "string");
  if (number === undefined && isNumeric && (order || !(hasText || isNull)))
    throw new InputError(`${name} holds numbers, and ${typed} is none. Write one as in -3.5 or 1e-3.`);
  if (order && number !== undefined && !isNumeric && hasText)
    throw new InputError(`${name} holds text. Put "${value}" in quotes to compare by the alphabet.`);
  if (order && number !== undefined) return on((cell) => order(numberIn(cell) ?? NaN, number));
  if (order) return on((cell) => typeof cell === "string" && order(cell, value));
  const equals = (cell: FieldCell): boolean => {
    const held = numberIn(cell);
    if (held === undefined)
      return cell === null
        ? isNull
        : typeof cell === "boolean"
          ? String(cell) === typed.toLowerCase()
          : cell === value;
    // Long integers, such as seeds, differ in digits that a number does not have.
    if (/^-?\d{16,}$/.test(value) && /^-?\d+$/.test(textOf(cell))) return textOf(cell) === value;
    return held === number || Object.is(held, number);
  };
  return on((cell) => (sign === "!=" ? !isPreview(cell) && !equals(cell) : equals(cell)));
}

/** By its whole path or the end of it, in either case unless that is what tells two apart. */
function pathNamed(name: string, rows: FieldRow[]): string {
  const paths = pathsOf(rows);
  const ends = (path: string, end: string): boolean =>
    `.${path}`.endsWith(/^[.[]/.test(end) ? end : `.${end}`);
  const found =
    [
      paths.filter((path) => path === name),
      paths.filter((path) => ends(path, name)),
      paths.filter((path) => ends(path.toLowerCase(), name.toLowerCase())),
    ].find((some) => some.length > 0) ?? [];
  const [only] = found;
  // A result often repeats an argument, and then it does not matter which is meant.
  const repeats = (row: FieldRow, path: string): boolean =>
    !row.paths.has(path) || JSON.stringify(cellAt(row, path)) === JSON.stringify(cellAt(row, only ?? ""));
  if (only !== undefined && found.slice(1).every((path) => rows.every((row) => repeats(row, path))))
    return only;
  if (only !== undefined)
    throw new InputError(`"${name}" could be any of ${namesText(found)}. Give more of it.`);
  const known =
    paths.length === 0 ? "They have no arguments and no results." : `They have ${namesText(paths)}.`;
  throw new InputError(`None of these tasks has "${name}". ${known}`);
}

function numberOf(text: string): number | undefined {
  return NUMBER.test(text) ? Number(text) : NAMED_NUMBERS.get(text.toLowerCase());
}
