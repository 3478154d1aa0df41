import fs from "node:fs";
import { expect, test } from "vitest";
import { DEMO, workspace } from "../../../test/workspace.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { runIds } from "../../store/runs/workspace.ts";
import { otlpLines } from "../otlp/otlp-export.ts";
import { compareRuns } from "../../views/compare/compare-runs.ts";
import { allSpans } from "../../views/spans/work-spans.ts";
import { lines, nanos, request, rowsOf, span, spanId, TRACE } from "./fixtures/traces.ts";
import { importFile } from "./import-file.ts";

function imported(content: string | Uint8Array) {
  const { dir } = workspace();
  const { runs, notes } = importFile(dir, "trace.json", Buffer.from(content));
  return { notes, ...rowsOf(dir, runs[0]!.id) };
}

const ROOT = span(1, null, "root");

test("the demo's export keeps every span, parent, time and event, and its summary compares result by result", async () => {
  const folder = workspace();
  const { id, result } = await folder.json(
    "run",
    DEMO,
    "--agent-mode",
    "corrects",
    "--max-cycles",
    "2",
    "--pace",
    "0",
  );
  const original = new RunRecord(folder.runDir(id));
  const [copy] = importFile(folder.dir, "export", Buffer.from([...otlpLines(original)].join(""))).runs;
  const [before, after] = [rowsOf(folder.dir, id), rowsOf(folder.dir, copy!.id)];
  const essence = (spans) =>
    spans
      .map(({ id, parent, name, at, end, status, events }) => ({
        id,
        parent,
        name,
        at,
        end,
        status,
        events: events ?? [],
      }))
      .sort((a, b) => a.id.localeCompare(b.id));
  expect(after.spans.length).toBeGreaterThan(40);
  expect(essence(after.spans)).toEqual(essence(allSpans(original)));
  const evaluations = before.logs.filter(({ name }) => name === "gen_ai.evaluation.result");
  expect([evaluations.length, after.logs]).toEqual([10, evaluations]);
  const work = (rows) =>
    rows.work.map(({ uid, kind, name, owner, backend, state, cycle, node, attempts, history }) => ({
      uid,
      kind,
      name,
      owner,
      backend,
      state,
      cycle,
      node,
      attempts,
      history: history.map(({ started, finished, error }) => [started, finished, error?.message]),
    }));
  expect(work(after)).toEqual(work(before));
  expect(after.decisions.map(({ attempts }) => attempts.map(({ checks }) => checks))).toEqual(
    before.decisions.map(({ attempts }) => attempts.map(({ checks }) => checks)),
  );
  expect((await folder.json("compare", id, copy!.id)).verdict).toBe("same");

  // As Python's would be: other times, other words, and no `integration`.
  const { integration: _ours, ...theirs } = structuredClone(result);
  for (const event of theirs.execution.events) event.started += 5000;
  const { decision } = theirs.agents.decisions[1];
  decision.interpretation = "In other words.";
  delete decision.rationale;
  const compared = async (summary) => {
    folder.write(
      "campaign_summary.json",
      `\ufeff${JSON.stringify(summary, null, 2).replaceAll("\n", "\r\n")}`,
    );
    return folder.json("compare", id, (await folder.json("import", "campaign_summary.json")).id);
  };
  expect(await compared(theirs)).toMatchObject({ verdict: "same", unshared: 0 });
  const { execution: _events, ...fewer } = { ...theirs, host: "node7" };
  const shared = await compared(fewer);
  expect([shared.verdict, shared.unshared]).toEqual(["same", 2]);
  expect((await folder.flowscope("compare", id, shared.right)).stdout).toMatch(
    /all that they share agrees[^]*result\.host: \(absent\) vs "node7"/,
  );
  const against = (summary, run = original) => {
    const [made] = importFile(folder.dir, "summary", Buffer.from(JSON.stringify(summary))).runs;
    return compareRuns(run, new RunRecord(folder.runDir(made!.id))).verdict;
  };
  const shorter = { ...fewer, agents: { ...theirs.agents, decisions: theirs.agents.decisions.slice(0, -1) } };
  const stranger: any = {
    tables: original.tables,
    values: original.values,
    run: { ...original.run, result: { other: 1 } },
  };
  expect([against(shorter), against(fewer, stranger)]).toEqual(["different", "different"]);
  expect((await compared({ ...theirs, best_x: 2.5 })).differences).toMatchObject([
    { where: "result.best_x", right: "2.5" },
  ]);
  const reordered = Buffer.from(JSON.stringify(Object.fromEntries(Object.entries(theirs).reverse())));
  expect(importFile(folder.dir, "again", reordered).runs).toMatchObject([{ added: 0 }]);
});

test("integers as text or numbers, ids in either case or base64, and unknown fields give the same spans", () => {
  const base64 = (hex: string) => Buffer.from(hex, "hex").toString("base64");
  const attributes = ["12", "9007199254740993"].map((intValue) => ({
    key: `n${intValue}`,
    value: { intValue },
  }));
  const child = span(2, 1, "child", { kind: 3, status: { code: 2 }, attributes });
  const clean = imported(lines(request(child)));
  expect(clean.spans).toMatchObject([
    {
      id: spanId(2),
      parent: spanId(1),
      at: 1_780_000_000_002.123,
      kind: 2,
      attributes: { n12: 12, n9007199254740993: "9007199254740993" },
    },
  ]);
  const recoded = (code) => ({
    ...child,
    traceId: code(TRACE),
    spanId: code(spanId(2)),
    parentSpanId: code(spanId(1)),
  });
  for (const text of [
    lines(request(child)).replace(/(Nano|intValue)":"(\d+)"/g, '$1":$2'),
    lines(request(recoded((hex) => hex.toUpperCase()))),
    lines(request(recoded(base64))),
    lines({ ...request({ ...child, later: [1], events: null }), extra: true }),
    lines(request({ ...child, kind: "SPAN_KIND_CLIENT", status: { code: "STATUS_CODE_ERROR" } })),
  ])
    expect(imported(text)).toEqual(clean);
});

test("each trace becomes a run, and the parts of one join", () => {
  const { dir } = workspace();
  const add = (...spans) => importFile(dir, "part", Buffer.from(lines(request(...spans)))).runs;
  const [first, other] = add(span(2, 1, "child"), { ...ROOT, traceId: "1".repeat(32) });
  expect(rowsOf(dir, first!.id).run.status).toBe("interrupted");
  expect(add(ROOT, span(2, 1, "child"))).toEqual([{ id: first!.id, added: 1 }]);
  expect(rowsOf(dir, first!.id)).toMatchObject({ run: { status: "done" }, spans: { length: 2 } });
  expect(runIds(dir).sort()).toEqual([first!.id, other!.id].sort());
});

test("the end of a span that was imported while it ran counts as new", () => {
  const { dir } = workspace();
  const add = (root) => importFile(dir, "part", Buffer.from(lines(request(root)))).runs[0]!.added;
  expect([{ ...ROOT, endTimeUnixNano: "0" }, ROOT, ROOT].map(add)).toEqual([1, 1, 0]);
});

const saying = (status: string) => ({ attributes: [{ key: "status", value: { stringValue: status } }] });

test.each([
  ["a second root that failed", [ROOT, span(2, null, "later", { status: { code: 2 } })], "failed"],
  ["a second root with no end", [ROOT, span(2, null, "later", { endTimeUnixNano: "0" })], "interrupted"],
  ["a root that is failed work", [span(1, null, "workflow", saying("failed"))], "failed"],
  ["a root that is cancelled work", [span(1, null, "workflow", saying("canceled"))], "cancelled"],
])("a trace with %s is not done", (_what, spans, status) => {
  expect(imported(lines(request(...spans))).run.status).toBe(status);
});

test("a cut-off last line is reported, and the rest kept", () => {
  const bytes = Buffer.from(lines(request(ROOT), request(span(2, 1, "grüß"))));
  const { notes, spans } = imported(bytes.subarray(0, bytes.indexOf("ü") + 1));
  expect([notes, spans.length]).toEqual([[expect.stringContaining("cut off: what starts at line 2")], 1]);
});

const good = lines(request(ROOT));
const pythonSpan = { name: "x", context: { trace_id: `0x${TRACE}`, span_id: `0x${spanId(1)}` } };
const manyTraces = Array.from({ length: 10_001 }, (_, index) => ({
  ...ROOT,
  traceId: String(index + 1).padStart(32, "0"),
}));
test.each([
  ["a notebook", lines({ cells: [], nbformat: 4 }), "line 1: this is a Jupyter notebook"],
  ["a table", "name,value\nx,1\n", 'line 1: "name,value" is not a JSON object'],
  ["an empty file", "", "has no span to import"],
  ["UTF-16", Buffer.from(`\ufeff${good}`, "utf16le"), "save it as UTF-8"],
  [
    "something else after a trace",
    `${good}\n{"data": []}`,
    "line 3: this is JSON of another kind, with the keys data",
  ],
  [
    "a line cut in the middle of the file",
    `${good}${good.slice(0, 18)}\n${good}`,
    "line 2: the JSON that starts here is cut off",
  ],
  [
    "a span with no start",
    good + lines(request({ ...ROOT, startTimeUnixNano: undefined })),
    "line 2: a span, startTimeUnixNano: is missing",
  ],
  [
    "a time as a date",
    lines(request({ ...ROOT, endTimeUnixNano: "2026-01-02" })),
    "endTimeUnixNano: must be a whole number",
  ],
  [
    "a time with no zone",
    lines({ ...pythonSpan, start_time: "2026-01-02T03:04:05" }),
    "start_time: must be a time with its zone",
  ],
  [
    "half an id",
    lines(request({ ...ROOT, traceId: TRACE.slice(16), endTimeUnixNano: nanos(2) })),
    "is not 32 hex digits",
  ],
  [
    "a summary with a figure as text",
    lines({ stop_reason: "", cycles: "5" }),
    "the campaign summary, cycles",
  ],
  ["a stray comma far down", '{\n"a": 1,\n"b": 2,\n}', "damaged .* at line 4"],
  ["nesting past the limit", "[".repeat(201), "more than 200 levels deep"],
  ["too many traces", lines(request(...manyTraces)), "At most 10000"],
])("%s is refused by name, with nothing imported", (_what, content, message) => {
  const { dir } = workspace();
  expect(() => importFile(dir, "mine.json", Buffer.from(content))).toThrow(
    expect.objectContaining({ name: "InputError", message: expect.stringMatching(`^mine.json.*${message}`) }),
  );
  expect(fs.readdirSync(dir)).toEqual([]);
});

test("a file past the limit is refused unread, and one that is not there is named", async () => {
  const folder = workspace({ huge: "" });
  fs.truncateSync(folder.path("huge"), (256 << 20) + 1);
  expect(
    await Promise.all([folder.flowscope("import", "huge"), folder.flowscope("import", "absent")]),
  ).toMatchObject([
    { code: 2, stderr: expect.stringContaining("huge is larger than the 256 MiB") },
    { code: 2, stderr: expect.stringContaining("absent cannot be imported (ENOENT") },
  ]);
});
