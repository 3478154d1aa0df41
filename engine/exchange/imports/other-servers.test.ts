import { expect, test } from "vitest";
import { otlpLines } from "../otlp/otlp-export.ts";
import { recorded } from "./fixtures/recorded.ts";
import { lines, nanos, request, span, spanId, TRACE } from "./fixtures/traces.ts";
import { imported } from "./fixtures/viewed.ts";

const spansOf = (document: object) => imported(lines(document)).record.tables.all("spans");

test("what a real Jaeger gave, through either API, is one and the same trace", () => {
  const [first, third] = [imported(recorded("jaeger.json")), imported(recorded("jaeger-v3.json"))];
  const spans = first.record.tables.all("spans");
  expect(first.record.run).toMatchObject({ campaign: "openllmetry-openai", status: "done" });
  expect(first.usage.run).toMatchObject({ calls: 2, input: 320, output: 50, cached: 164, reasoning: 15 });
  expect(spans.at(-1)).toMatchObject({
    name: "upload",
    parent: spans[0]!.id,
    kind: 2,
    scope: "study",
    status: { code: 2, message: "ValueError: The disk is full." },
    events: [{ name: "exception", attributes: { "exception.type": "ValueError" } }],
  });
  expect(spans.at(-1)!.attributes).toEqual({
    seed: "4611686018427387905",
    loss: 0.5,
    "service.name": "openllmetry-openai",
  });
  const essence = (run: typeof first) =>
    run.record.tables.all("spans").map(({ id, parent, name, kind, at, end, status }) => {
      return [id, parent, name, kind, at, end, status!.code, run.detail(id).said];
    });
  expect(essence(third)).toEqual(essence(first));
});

test("Jaeger's short ids, references and values as text", () => {
  const jaeger = (spanID: string, references: string[][], more = {}) => ({
    traceID: "abc",
    spanID,
    operationName: spanID,
    references: references.map(([refType, spanID, traceID = "abc"]) => ({ refType, traceID, spanID })),
    startTime: 1_700_000_000_000_001,
    duration: 1500,
    ...more,
  });
  const tags = [
    { key: "error", type: "bool", value: "true" },
    { key: "steps", type: "int64", value: "12" },
  ];
  const logs = [{ timestamp: 1_700_000_000_000_002, fields: [{ key: "event", value: "retry" }] }];
  const spans = [
    jaeger("1", [["FOLLOWS_FROM", "9", "def"]]),
    jaeger("2", [["FOLLOWS_FROM", "1"]], { tags, logs }),
    jaeger("3", [
      ["FOLLOWS_FROM", "2"],
      ["CHILD_OF", "1"],
    ]),
  ];
  const id = (digit: string) => digit.padStart(16, "0");
  expect(spansOf({ traceID: "abc", spans })).toMatchObject([
    { parent: null, at: 1_700_000_000_000.001, end: 1_700_000_000_001.501, links: [{ spanId: id("9") }] },
    { parent: id("1"), status: { code: 2 }, attributes: { steps: 12 }, events: [{ name: "retry" }] },
    { parent: id("1"), links: [{ traceId: "abc".padStart(32, "0"), spanId: id("2") }] },
  ]);
});

test("Tempo's two APIs and Grafana's download give what OTLP does", () => {
  const spans = [span(1, null, "root"), span(2, 1, "child", { kind: 3 })];
  const { resourceSpans } = request(...spans);
  const asDoubles = spans.map((one) => ({
    ...one,
    startTimeUnixNano: Number(one.startTimeUnixNano),
    endTimeUnixNano: Number(one.endTimeUnixNano),
  }));
  for (const document of [
    { batches: resourceSpans },
    { trace: { resourceSpans }, metrics: { inspectedBytes: "1" } },
    { batches: [{ instrumentationLibrarySpans: [{ spans: asDoubles }] }] },
  ])
    expect(spansOf(document)).toEqual(spansOf({ resourceSpans }));
  expect(
    imported(lines({ trace: { resourceSpans }, status: "PARTIAL", message: "too large" })).notes,
  ).toEqual(['trace.json may lack spans. Its server said: "too large"']);
});

test.each([
  [{ data: null, errors: [{ code: 404, msg: "trace not found" }] }, /no span to import.*trace not found/],
  [{ traces: [{ traceID: TRACE }], metrics: {} }, /a search in Tempo/],
  [{ data: [{ traceID: TRACE, spans: [{ traceID: TRACE, spanID: "1" }] }] }, /a span, operationName/],
])("%j is refused with its cause", (document, message) => {
  expect(() => imported(lines(document))).toThrow(message);
});

const top = (more = {}, name = "agent") =>
  span(2, 1, name, { startTimeUnixNano: nanos(0), endTimeUnixNano: nanos(3000), ...more });
const child = span(3, 2, "step", { startTimeUnixNano: nanos(10), endTimeUnixNano: nanos(2000) });
const beside = { ...child, spanId: spanId(4), parentSpanId: spanId(1) };
const [LOCAL, REMOTE] = [{ flags: 0x101 }, { flags: 0x301 }];

test.each([
  ["is flagged as remote", "done", 0, [top(REMOTE), child]],
  [
    "is remote, under a top that failed",
    "failed",
    0,
    [top(REMOTE), { ...beside, ...REMOTE, status: { code: 2 } }],
  ],
  ["called a server", "done", 0, [top({ kind: 2 })]],
  ["is that of one span which holds all others", "done", 1, [top(), child]],
  ["is flagged as local", "interrupted", 0, [top(LOCAL), child]],
  ["is remote for one span and local for another", "interrupted", 0, [top(REMOTE), { ...beside, ...LOCAL }]],
  ["is that of several spans", "interrupted", 0, [top(), child, beside]],
  ["is that of a campaign's cycle", "interrupted", 0, [top({}, "workflow"), child]],
])("a trace whose absent parent %s is %s, with its whole length", (_what, status, notes, spans) => {
  const first = imported(lines(request(...spans)));
  expect(first.notes).toHaveLength(notes);
  for (const { run } of [first.record, imported([...otlpLines(first.record)].join("")).record])
    expect([run.status, run.finished! - run.started]).toEqual([status, 3000]);
});

test("a file that is cut off is not taken to hold its top", () => {
  expect(imported(`${lines(request(top(), child))}{"resourceSp`).record.run.status).toBe("interrupted");
});
