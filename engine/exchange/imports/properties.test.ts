import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { runDir, runIds } from "../../store/runs/workspace.ts";
import { otlpLines } from "../otlp/otlp-export.ts";
import { runUsage } from "../../store/usage/usage.ts";
import { lines, pairs, request, rowsOf, spanId, TRACE } from "./fixtures/traces.ts";
import { importFile } from "./import-file.ts";
import { jsonDocuments } from "./json-documents.ts";

const SEEDED = { seed: 7, numRuns: 60 };
const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 6 }),
  fc.constantFrom('"}\n{', "\\", "NaN", "task.000001", "failed"),
);
const KEYS = [
  "task_id",
  "executable",
  "status",
  "backend",
  "flowgentic.task.uid",
  "flowgentic.task.backend",
  "flowgentic.accept.name",
  "note",
];

/** Any parents at all: absent ones, rings, and several roots. */
const traces = fc
  .array(
    fc.record({
      parent: fc.option(fc.nat(12)),
      name: fc.oneof(fc.constantFrom("session", "workflow", "block", "task"), text),
      start: fc.nat(5),
      length: fc.nat(3_000_000),
      attributes: fc.dictionary(fc.constantFrom(...KEYS), text),
    }),
    { minLength: 1, maxLength: 10 },
  )
  .map((spans) =>
    spans.map((span, index) => ({
      ...span,
      id: spanId(index),
      start: 1_780_000_000_000_000 + span.start * 250,
    })),
  );

const asOtlp = ({ id, parent, name, start, length, attributes }) =>
  request({
    traceId: TRACE,
    spanId: id,
    parentSpanId: parent === null ? "" : spanId(parent),
    name,
    attributes: pairs(attributes),
    startTimeUnixNano: `${start}000`,
    endTimeUnixNano: `${start + length}000`,
  });
const iso = (micro: number) =>
  new Date(Math.floor(micro / 1000)).toISOString().replace("Z", `${String(micro).slice(-3)}Z`);
const asPython = ({ id, parent, name, start, length, attributes }) => ({
  name,
  context: { trace_id: `0x${TRACE}`, span_id: `0x${id}` },
  parent_id: parent === null ? null : `0x${spanId(parent)}`,
  start_time: iso(start),
  end_time: iso(start + length),
  attributes,
});

const savings = fc.record({
  form: fc.constantFrom<any>(asOtlp, asPython),
  indent: fc.constantFrom<any>(undefined, 2, "\t"),
  between: fc.constantFrom("\n", "\n\n", "\n \n", ""),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  mark: fc.constantFrom("", "\ufeff"),
  reversedKeys: fc.boolean(),
});

function saved(spans, { form, indent, between, lineEnd, mark, reversedKeys }) {
  const reverse = (_key, value) =>
    reversedKeys && value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).reverse())
      : value;
  return (
    mark +
    spans
      .map((span) => JSON.stringify(form(span), reverse, indent))
      .join(between)
      .replaceAll("\n", lineEnd)
  );
}

function importer() {
  const folder = workspace();
  let count = 0;
  return (...files: (string | Uint8Array)[]) => {
    const dir = folder.path(String(count++));
    fs.mkdirSync(dir);
    try {
      const results = files.map((file) => importFile(dir, "file", Buffer.from(file)));
      const { id } = results[0]!.runs[0]!;
      return { results, rows: rowsOf(dir, id), record: new RunRecord(runDir(dir, id)) };
    } catch (error) {
      if ((error as Error).name !== "InputError") throw error;
      expect(runIds(dir)).toEqual([]);
      return undefined;
    }
  };
}

test("a trace gives one and the same run in either format, however it is saved, ordered, split or repeated", () => {
  const load = importer();
  const shuffled = traces.chain((spans) =>
    fc.tuple(fc.constant(spans), fc.shuffledSubarray(spans, { minLength: spans.length })),
  );
  fc.assert(
    fc.property(shuffled, savings, savings, fc.nat(9), ([spans, mixed], first, second, at) => {
      const clean = load(lines(...spans.map(asOtlp)))!;
      const again = load(saved(mixed.slice(0, at + 1), first), saved(mixed, second), saved(spans, first))!;
      expect(again.rows).toEqual(clean.rows);
      expect(again.results[2]!.runs[0]!.added).toBe(0);
      expect(clean.rows.spans).toHaveLength(spans.length);
      expect(clean.rows.work).toHaveLength(
        spans.filter(({ name }) => /^(workflow|block|task)$/.test(name)).length,
      );
      expect(load([...otlpLines(clean.record)].join(""))!.rows.work).toEqual(clean.rows.work);
    }),
    SEEDED,
  );
});

test("a file cut at any byte gives exactly its whole documents, and says when more had begun", () => {
  const load = importer();
  fc.assert(
    fc.property(traces, savings, fc.nat(), (spans, saving, at) => {
      const bytes = Buffer.from(saved(spans, saving));
      const cut = bytes.subarray(0, at % (bytes.length + 1));
      const ends = spans.map((_, index) => Buffer.byteLength(saved(spans.slice(0, index + 1), saving)));
      const whole = ends.filter((end) => end <= cut.length);
      const found = load(cut);
      expect(found?.rows.spans.length ?? 0).toBe(whole.length);
      if (found)
        expect(found.results[0]!.notes.length).toBe(cut.subarray(whole.at(-1)).toString().trim() ? 1 : 0);
    }),
    SEEDED,
  );
});

test("a document with any value in any field is refused whole, or gives a run that can be read", () => {
  const load = importer();
  const summary = { stop_reason: "", cycles: 1, simulations: 1, best_x: 1, best_value: 1, uncertainty: 1 };
  const log = {
    trace_id: `0x${TRACE}`,
    span_id: "",
    timestamp: iso(1e15),
    severity_number: 9,
    body: "",
    attributes: { a: 1 },
  };
  const documents = traces.chain(([span]) =>
    fc.constantFrom<object>(asOtlp(span!), asPython(span!), summary, log),
  );
  fc.assert(
    fc.property(documents, fc.nat(), fc.jsonValue({ maxDepth: 2 }), (document, at, junk) => {
      let fields = 0;
      JSON.stringify(document, (_key, value) => (fields++, value));
      let left = at % fields;
      const found = load(JSON.stringify(document, (_key, value) => (left-- === 0 ? junk : value)));
      if (!found) return;
      expect(Number.isFinite(found.rows.run.started)).toBe(true);
      expect(runUsage(found.rows.spans).run.calls).toBe(0);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test("JSON values one after another are read as JSON.parse reads each", () => {
  const unrounded = (_key, value) => (typeof value === "number" && Math.abs(value) > 2 ** 53 ? 0 : value);
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.oneof(fc.jsonValue(), text))),
      fc.constantFrom(0, 1),
      (values, indent) => {
        const texts = values.map((value) => JSON.stringify(value, unrounded, indent));
        const { documents, cut } = jsonDocuments(texts.join("\n"), "file");
        expect([documents.map(({ value }) => value), cut]).toEqual([
          texts.map((one) => JSON.parse(one)),
          undefined,
        ]);
      },
    ),
    { ...SEEDED, numRuns: 200 },
  );
});
