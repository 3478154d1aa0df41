import v8 from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../../values/encode.ts";
import { LEGACY_FORMAT } from "./legacy-format.ts";

test("V8 reads any report that is written for the first release, which calls a fatal failure hopeless", () => {
  const anything = fc.anything({ withTypedArray: true, withMap: true, stringUnit: "binary" });
  const long = [new Uint8Array(70_000).fill(7), "\ud800".repeat(200)];
  fc.assert(
    fc.property(anything, (given) => {
      const result = { at: 1.5, thrown: true, value: encode(given) };
      const report = { result: { ...result, fatal: true }, start: undefined, restarts: 2, notes: [] };
      const bytes = Buffer.from(LEGACY_FORMAT.write("failure", report));
      expect(v8.deserialize(bytes)).toEqual({ ...report, result: { ...result, hopeless: true } });
      expect(LEGACY_FORMAT.read("failure", bytes)).toEqual(report);
    }),
    { seed: 15, examples: [[long]] },
  );
});
