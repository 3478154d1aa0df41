import { expect, test } from "vitest";
import { inspect } from "./inspect.ts";

test("a page says whether its value is an Atoms, or a list of nothing else", () => {
  const atoms = { $: "python", type: "Atoms", formula: "Cu", value: { numbers: [29] } };
  const found = [atoms, [atoms, atoms], [atoms, 1], [], { atoms }].map(
    (value) => inspect(value, [], 0, 1).atoms,
  );
  expect(found).toEqual([{ frames: null }, { frames: 2 }, undefined, undefined, undefined]);
});
