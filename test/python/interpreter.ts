import { describe } from "vitest";
import { findPython } from "../../scripts/python.mjs";

/** The interpreter that has python/requirements-test.txt. */
export const testPython: string = findPython() ?? "";

export function describeWithPython(name: string, body: () => void) {
  if (testPython) describe(name, body);
  else describe.skip(name, () => {});
}
