import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { soakOnly } from "../../../test/soak-only.ts";
import { workspace } from "../../../test/workspace.ts";
import { otlpLines } from "../otlp/otlp-export.ts";
import { recorded, RECORDED } from "./fixtures/recorded.ts";
import { imported } from "./fixtures/viewed.ts";

const small = RECORDED.map(recorded).filter((text) => text.length < 10_000);
const { resourceSpans } = JSON.parse(recorded("openinference-openai.jsonl"));
const samples = [
  ...small,
  ...[{ batches: resourceSpans }, { trace: { resourceSpans } }].map((one) => JSON.stringify(one)),
];

const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom<unknown>(
    undefined,
    -1,
    2 ** 53,
    1e300,
    "0",
    "__proto__",
    "constructor",
    "gen_ai.choice",
    "TOOL",
    "gen_ai.prompt",
    "gen_ai.prompt.99999999999.content",
    "llm.input_messages.0.message.tool_calls",
    "[".repeat(20_000) + "]".repeat(20_000),
    '[{"parts": [null], "role": {}}]',
  ),
);

/** Replaces some value with junk, or with another value of the same file, which can make a ring of parents. */
function withValue(text: string, at: number, value: unknown, copied: number | null): string {
  const documents = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const values: unknown[] = [];
  JSON.stringify(documents, (_key, found) => (values.push(found), found));
  const chosen = copied === null ? value : structuredClone(values[copied % values.length]);
  let left = at % values.length;
  return JSON.stringify(documents, (_key, found) => (left-- === 0 ? chosen : found)) ?? "";
}

const mutated = fc.constantFrom(...samples).chain((text) => {
  const place = fc.noBias(fc.nat(text.length));
  return fc.oneof(
    {
      weight: 4,
      arbitrary: fc.tuple(place, junk, fc.option(place, { freq: 2 })).map((how) => withValue(text, ...how)),
    },
    {
      weight: 1,
      arbitrary: fc
        .tuple(place, fc.nat(40), fc.string())
        .map(([at, length, put]) => text.slice(0, at) + put + text.slice(at + length)),
    },
  );
});

test.each([[1, 150], ...soakOnly([2, 3000])])(
  "mutated files give a run that every view reads, or a refusal (seed %i)",
  (seed, numRuns) => {
    const folder = workspace();
    const outcomes = { read: 0, refused: 0 };
    fc.assert(
      fc.property(mutated, (text) => {
        const dir = fs.mkdtempSync(folder.path("try-"));
        let run;
        try {
          run = imported(text, dir);
        } catch (error) {
          if ((error as Error).name !== "InputError") throw error;
          expect([(error as Error).message, fs.readdirSync(dir)]).toEqual([
            expect.stringMatching(/^trace\.json/),
            [],
          ]);
          outcomes.refused++;
          return;
        }
        const { started, finished } = run.record.run;
        expect(finished! - started).toBeGreaterThanOrEqual(0);
        for (const { id } of run.record.tables.all("spans")) run.detail(id);
        for (const line of otlpLines(run.record)) JSON.parse(line);
        outcomes.read++;
      }),
      { seed, numRuns, endOnFailure: true },
    );
    expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(numRuns / 10);
  },
  600_000,
);
