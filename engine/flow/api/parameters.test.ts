import { expect, test } from "vitest";
import { declaredNames } from "./parameters.ts";

test.each([
  ["async x => x", ["x"]],
  ["async function relax(atoms, fmax = f(1, [2, 3]), $é) {}", ["atoms", "fmax", "$é"]],
  ['({ a, b }, sep = ",)", /* a, b */ c, ...rest) => 0', ["", "sep", "c", ""]],
  ["(a, pattern = /,(/, b) => 0", ["a", "pattern"]],
  ["function () { [native code] }", [""]],
  ["class A { constructor(a) {} }", []],
])("%s has the parameters %j", (source, names) => {
  expect(declaredNames(source)).toEqual(names);
});
