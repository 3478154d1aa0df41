import fc from "fast-check";
import { expect, test } from "vitest";
import { digest } from "../../values/hash.ts";
import { KeyCounts } from "./key-counts.ts";

test("it counts as a Map does, also digests that differ only in their sixteenth character", () => {
  const keys = fc.nat(300).map((n) => (n < 10 ? `${"a".repeat(15)}${n}`.padEnd(22, "a") : digest(`${n}`)));
  fc.assert(
    fc.property(fc.array(keys, { maxLength: 600, size: "max" }), (list) => {
      const [counts, model] = [new KeyCounts(), new Map<string, number>()];
      const due = list.map((key) => model.set(key, (model.get(key) ?? -1) + 1).get(key));
      expect(list.map((key) => counts.add(key))).toEqual(due);
    }),
    { seed: 9, numRuns: 50 },
  );
});
