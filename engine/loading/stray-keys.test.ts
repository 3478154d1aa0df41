import { expect, test } from "vitest";
import { z } from "zod";
import { source } from "../../test/sources.ts";
import { workspace } from "../../test/workspace.ts";
import { fieldsOf, type JsonSchema } from "./setting-fields.ts";
import { strayKeyWarnings } from "./stray-keys.ts";

const schema = z.object({
  optimizer: z.object({ steps: z.number(), learningRate: z.number(), decay: z.number() }),
  layers: z.array(
    z.union([z.object({ width: z.number() }), z.object({ kernel: z.number(), stride: z.number() })]),
  ),
  extra: z.looseObject({ known: z.number() }),
  weights: z.any(),
});
const fields = fieldsOf(z.toJSONSchema(schema, { io: "input" }) as JsonSchema);
const named = (given: Record<string, unknown>) =>
  strayKeyWarnings(fields, given).map((text) => /setting (\S+),.* is (\S+)\.$/.exec(text)?.slice(1) ?? text);

test("each key that would be dropped is named, with the nearest that would not", () => {
  expect(
    named({ optimizer: { learning_rate: 1, decy: 2 }, layers: [{ width: 1 }, { kernel: 3, strides: 2 }] }),
  ).toEqual([
    ["optimizer.learning_rate", "optimizer.learningRate"],
    ["optimizer.decy", "optimizer.decay"],
    ["layers[1].strides", "layers[1].stride"],
  ]);
  expect(named({ layers: Array.from({ length: 8 }, () => ({ widht: 1 })) }).at(-1)).toBe(
    "… and 3 more such keys.",
  );
});

test("keys that the schema lets through, and instances of classes, are left alone", () => {
  const optimizer = new (class {
    momentum = 1;
  })();
  expect(named({ extra: { other: 1 }, weights: { any: 1 }, optimizer })).toEqual([]);
});

test("runs with such a key start, and the warning comes once", async () => {
  const space = workspace({
    "c.ts":
      source(`export default campaign({ name: "c", backends: { i: inline() }, run: ({ settings }) => settings.bath.kelvin,
      settings: z.object({ n: z.number(), bath: z.object({ kelvin: z.number().default(300) }) }) });`),
  });
  const { stdout, stderr } = await space.flowscope(
    "run",
    "c.ts",
    "--input",
    '{"bath": {"kelvn": 4}}',
    "--each",
    "n=1,2",
  );
  expect(stdout).toBe("300\n300\n");
  expect(stderr.match(/^Warning: .*/gm)).toEqual([
    "Warning: there is no setting bath.kelvn, so its value may be ignored. The nearest is bath.kelvin.",
  ]);
});
