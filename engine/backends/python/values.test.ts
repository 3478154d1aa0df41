import fc from "fast-check";
import { processes } from "flowscope";
import { expect, test } from "vitest";
import { describeWithPython, testPython } from "../../../test/python/interpreter.ts";
import { loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";

const { echo } = loadTasks(import.meta.url, "../fixtures/contract-python.mjs");

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("$", "__proto__", "2", "1", "\ud800"));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.oneof(fc.constant(null), fc.boolean(), fc.double(), fc.integer(), text),
    fc.bigInt({ min: 2n ** 53n, max: 2n ** 90n }),
    fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true }),
    fc.oneof(fc.uint8Array(), fc.float64Array(), fc.float32Array(), fc.int16Array(), fc.bigUint64Array()),
    fc.array(text).map((items) => new Set(items)),
    fc.array(tie("value")),
    fc.array(fc.tuple(text, tie("value"))).map((entries) => Object.fromEntries(entries)),
    fc.array(fc.tuple(fc.integer(), tie("value")), { minLength: 1 }).map((entries) => new Map(entries)),
    tie("value").map((one) => [one, one]),
  ),
}));

describeWithPython("the two codecs", () => {
  test("a value that both languages have comes back from Python as it was", async () => {
    const on = await testFlow({ compute: processes({ workers: 1, python: testPython }) });
    const property = fc.asyncProperty(value, async (given) => {
      expect(await on.run(() => echo(given))).toEqual(given);
    });
    await fc.assert(property, { seed: 16, numRuns: 300 });
  });
});
