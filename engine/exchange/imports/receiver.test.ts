import { gzipSync } from "node:zlib";
import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { cancelRun } from "../../running/cancel.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { runIds } from "../../store/runs/workspace.ts";
import { otlpForm } from "../otlp/otlp-export.ts";
import { pairs, request, rowsOf, span, spanId, TRACE } from "./fixtures/traces.ts";
import { startReceiver } from "./receiver.ts";

async function receiving() {
  const folder = workspace();
  const receiver = await startReceiver(folder.dir, 0, expect.unreachable);
  onTestFinished(() => receiver.close());
  const post = async (body: any, headers = {}, route = "/v1/traces") => {
    const sent = typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const options = {
      method: "POST",
      body: sent as string,
      headers: { "content-type": "application/json", ...headers },
    };
    const response = await fetch(receiver.url + route, options);
    return { status: response.status, text: await response.text() };
  };
  const rows = () => {
    expect(runIds(folder.dir)).toHaveLength(1);
    return rowsOf(folder.dir, runIds(folder.dir)[0]!);
  };
  return { folder, receiver, post, rows };
}

const task = (number: number) =>
  span(number, 2, "task", { attributes: pairs({ task_id: `t${number}`, backend: "compute" }) });

test("a child is visible at once, and is attached when its parent arrives", async () => {
  const { post, rows } = await receiving();
  expect(await post(request(task(3)))).toEqual({ status: 200, text: "{}" });
  expect(rows()).toMatchObject({
    run: { status: "running" },
    work: [{ uid: "task.000001", owner: null, backend: "compute (unverified)" }],
  });

  const joined = pairs({ "flowgentic.task.uid": "t3", "flowgentic.task.backend": "ai" });
  const parents = request(
    span(1, null, "session"),
    span(2, 1, "block"),
    span(4, 1, "invoke_agent", { attributes: joined }),
  );
  await post(gzipSync(JSON.stringify(parents)), {
    "content-encoding": "gzip",
    "content-type": "application/json; charset=utf-8",
  });
  expect(rows()).toMatchObject({
    run: { status: "done" },
    work: [{ uid: "block.000001" }, { owner: "block.000001", backend: "ai" }],
  });
});

test("a large trace loses nothing between rewrites, and one whose root never comes can be let go", async () => {
  const { folder, post, rows } = await receiving();
  await post(request(...Array.from({ length: 600 }, (_, index) => task(index + 3))));
  await post(request(task(700)));
  expect(rows().spans.at(-1)!.id).toBe(spanId(700));
  await cancelRun(folder.runDir(rows().run.id));
  expect(rows().run).toMatchObject({ status: "interrupted", tasks: { done: 601 } });
});

test("a span that cannot be read is counted as rejected, and the others are kept", async () => {
  const { post, rows } = await receiving();
  const { status, text } = await post(request(span(1, null, "good"), span(2, 1, "bad", { spanId: "xyz" })));
  expect([status, JSON.parse(text)]).toEqual([
    200,
    { partialSuccess: { rejectedSpans: "1", errorMessage: 'a span, spanId: "xyz" is not 16 hex digits' } },
  ]);
  expect(rows().spans.map(({ name }) => name)).toEqual(["good"]);
  const log = {
    resourceLogs: [{ scopeLogs: [{ logRecords: [{ body: { stringValue: "outside any span" } }] }] }],
  };
  expect(JSON.parse((await post(log, {}, "/v1/logs")).text).partialSuccess.rejectedLogRecords).toBe("1");
});

test("what is not a request that can be taken gets the specification's status, and makes no run", async () => {
  const { folder, receiver, post } = await receiving();
  const good = request(span(1, null, "good"));
  const [gzip, protobuf] = [{ "content-encoding": "gzip" }, { "content-type": "application/x-protobuf" }];
  const padded = (bytes: number) => Buffer.alloc(bytes, " ").fill("{}", 0, 2);
  const statuses = {
    empty: await post(Buffer.alloc(0), protobuf),
    "at the limit": await post(gzipSync(padded(64 << 20), { level: 1 }), gzip),
    "past the limit, gzipped": await post(gzipSync(padded((64 << 20) + 1), { level: 1 }), gzip),
    "past the limit": await post(padded((64 << 20) + 1)),
    cut: await post(JSON.stringify(good).slice(0, -1)),
    "another shape": await post({ resourceSpans: 5 }),
    "the other signal": await post(good, {}, "/v1/logs"),
    "not gzip": await post(good, gzip),
    "not protobuf": await post(good, protobuf),
    text: await post(good, { "content-type": "text/plain" }),
    metrics: await post({}, {}, "/v1/metrics"),
    "from a web page": await post(good, { origin: receiver.url }),
  };
  expect(Object.values(statuses).map(({ status }) => status)).toEqual([
    200, 200, 413, 413, 400, 400, 400, 400, 400, 415, 404, 403,
  ]);
  expect(JSON.parse(statuses.cut.text).message).toContain("one whole JSON object");
  expect(runIds(folder.dir)).toEqual([]);
});

test("a port that is in use is named", async () => {
  const { folder, receiver } = await receiving();
  const { port } = new URL(receiver.url);
  expect(await folder.flowscope("open", "--no-open", "--otlp-port", port)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Port ${port} cannot be used for OTLP (EADDRINUSE)`),
  });
});

test("a received trace ends with a top span only if its sender says that the parent is remote", async () => {
  const { folder, post, rows } = await receiving();
  await post(request(span(3, 2, "step"), span(4, 3, "call")));
  expect(rows().run.status).toBe("running");
  const remote = { traceId: TRACE, spanId: spanId(1), traceFlags: 1, isRemote: true };
  const form = otlpForm(new RunRecord(folder.runDir(rows().run.id)));
  const [top] = form.spans([{ ...rows().spans[0]!, id: spanId(2) }]);
  const bytes = ProtobufTraceSerializer.serializeRequest([{ ...top!, parentSpanContext: remote }]);
  await post(Buffer.from(bytes!), { "content-type": "application/x-protobuf" });
  expect(rows().run.status).toBe("done");
});
