import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { findPython } from "../../../scripts/python.mjs";
import { loopback } from "../../../test/loopback.ts";
import { until, workspace } from "../../../test/workspace.ts";
import { RunRecord } from "../../store/runs/run-record.ts";
import { allSpans } from "../../views/spans/work-spans.ts";
import { decodeRequest, encodeReply } from "../imports/otlp-protobuf.ts";
import { retryAfter } from "./collector-reply.ts";

const python = findPython();
const FILES = {
  "campaign.ts": `
    import fs from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { trace } from "@opentelemetry/api";
    import { accept, campaign, inline, task } from "flowscope";
    const square = task({ name: "square" }, (x) => x * x);
    export default campaign({ name: "sent", backends: { here: inline() }, async run() {
      await accept("plan", async () => ({ secret: "a proposal", x: await square(3) }), { checks: { odd: ({ x }) => x % 2 === 1 } });
      trace.getTracer("mine").startSpan("chat m", { attributes: { "gen_ai.input.messages": "a prompt" } }).end();
      while (fs.existsSync("hold")) await sleep(10);
      if (fs.existsSync("fail")) throw new Error("Not yet.");
      return await square(4);
    } });`,
};

/** Python's own classes for the protocol, which share no code with ours. */
const DECODE = `
import base64, json, sys
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
spans, logs, services = [], [], set()
for path, body in json.load(sys.stdin):
    if path == "/v1/traces":
        for resource in ExportTraceServiceRequest.FromString(base64.b64decode(body)).resource_spans:
            services |= {a.value.string_value for a in resource.resource.attributes if a.key == "service.name"}
            spans += [[s.span_id.hex(), s.parent_span_id.hex() or None, s.name, s.trace_id.hex(), s.start_time_unix_nano // 1000, s.end_time_unix_nano // 1000]
                      for scope in resource.scope_spans for s in scope.spans]
    else:
        for resource in ExportLogsServiceRequest.FromString(base64.b64decode(body)).resource_logs:
            logs += [[r.event_name, r.span_id.hex()] for scope in resource.scope_logs for r in scope.log_records]
print(json.dumps({"spans": spans, "logs": logs, "services": sorted(services)}))`;

const spanNames = (requests) =>
  requests
    .flatMap(({ body }) => JSON.parse(body).resourceSpans ?? [])
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans.map(({ name }) => name)));

test.skipIf(!python)("Python's decoder reads every span and event that a collector is sent", async () => {
  const collector = await loopback((_request, response) => response.end());
  const folder = workspace(FILES);
  const { stdout, stderr } = await folder.start(["run", "campaign.ts", "--json"], {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/`,
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer%20abc==, x-team = blue",
    OTEL_SERVICE_NAME: "lab",
  }).ended;
  const bodies = collector.requests.map(({ path, body }) => [path, gunzipSync(body)] as const);
  const input = JSON.stringify(bodies.map(([path, body]) => [path, body.toString("base64")]));
  const sent = JSON.parse(execFileSync(python!, ["-c", DECODE], { input, encoding: "utf8" }));

  const record = new RunRecord(folder.runDir(JSON.parse(stdout).id));
  const spans = allSpans(record);
  const micro = (ms) => Math.round(ms * 1000);
  expect(spans).toHaveLength(6);
  const byId = (a, b) => a[0].localeCompare(b[0]);
  expect(sent.spans.sort(byId), stderr).toEqual(
    spans
      .map(({ id, parent, name, at, end }) => [id, parent, name, record.run.traceId, micro(at), micro(end)])
      .sort(byId),
  );
  expect(sent.logs).toEqual([
    ["gen_ai.evaluation.result", spans.find(({ name }) => name === "accept.attempt plan")!.id],
  ]);
  expect(sent.services).toEqual(["lab"]);
  expect(collector.requests[0]!.headers).toMatchObject({ authorization: "Bearer abc==", "x-team": "blue" });
  expect(bodies.join()).not.toMatch(/a prompt|a proposal/);
});

test("spans go out while the run goes on, content only on request, and a resume repeats no task", async () => {
  const collector = await loopback((_request, response) => response.end("{}"));
  const folder = workspace({
    ...FILES,
    hold: "",
    fail: "",
    ".env": `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${collector.url}/mine
      OTEL_EXPORTER_OTLP_PROTOCOL=http/json
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true`,
  });
  const running = folder.start(["run", "campaign.ts"]);
  await until(() => spanNames(collector.requests).includes("chat m"));
  expect(collector.requests.map(({ body }) => body).join()).toContain("a prompt");
  fs.rmSync(folder.path("hold"));
  await running.ended;
  fs.rmSync(folder.path("fail"));
  expect((await folder.flowscope("resume", "last")).code).toBe(0);
  expect(spanNames(collector.requests).sort()).toEqual([
    "accept plan",
    "accept.attempt plan",
    "campaign sent",
    "campaign sent",
    "chat m",
    "task square",
    "task square",
  ]);
  expect(new Set(collector.requests.map(({ path }) => path))).toEqual(new Set(["/mine"]));
});

test.each([
  ["drops the connection", (response) => response.destroy(), "socket hang up"],
  ["refuses", (response) => response.writeHead(401).end(), "HTTP 401"],
  ["asks for an hour", (response) => response.writeHead(503, { "Retry-After": "3600" }).end(), "more time"],
  ["never answers", () => {}, "no answer"],
])("a collector that %s is reported once, and the run is done", async (_what, answer, cause) => {
  const collector = await loopback((_request, response) => answer(response));
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_TIMEOUT: "600000" };
  const { code, stdout, stderr } = await workspace(FILES).start(["run", "campaign.ts", "--json"], env).ended;
  expect([code, JSON.parse(stdout).result]).toEqual([0, 16]);
  expect(stderr.match(/^Spans could not be sent.*/gm)).toEqual([expect.stringMatching(`${cause}|no answer`)]);
});

test("a collector's Retry-After is waited for, and what it then rejects in part is reported and not sent again", async () => {
  const times: number[] = [];
  const collector = await loopback((_request, response) => {
    if (times.push(performance.now()) === 1) return response.writeHead(429, { "Retry-After": "2" }).end();
    response.end(encodeReply("Response", { partialSuccess: { rejected: 2, errorMessage: "too\nold" } }));
  });
  const { stderr } = await workspace(FILES).start(["run", "campaign.ts"], {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: collector.url,
  }).ended;
  expect(times[1]! - times[0]!).toBeGreaterThan(1900);
  const taken = collector.requests
    .slice(1)
    .flatMap(({ body }) => (decodeRequest("traces", body) as any).resourceSpans);
  expect(taken.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans))).toHaveLength(6);
  expect(stderr.match(/^(Spans could not|The collector).*/gm)).toEqual([
    expect.stringContaining("rejected 2 of the spans (too old)"),
  ]);
});

test("Retry-After is read as seconds or as a date, up to an hour", () => {
  const inAMinute = new Date(Date.now() + 60_000).toUTCString();
  expect(
    ["3", inAMinute, "Thu, 01 Jan 1970 00:00:01 GMT", "999999", "soon", undefined].map(retryAfter),
  ).toEqual([3000, expect.closeTo(60_000, -4), 0, 3_600_000, undefined, undefined]);
});

test("known keys are masked in the spans and events that are sent", async () => {
  const key = "sk-test-0123456789abcdef";
  const collector = await loopback((_request, response) => response.end("{}"));
  const folder = workspace({
    "campaign.ts": `
      import { trace } from "@opentelemetry/api";
      import { accept, campaign, inline } from "flowscope";
      const key = process.env.LAB_API_KEY;
      export default campaign({ name: "quoting", backends: { here: inline() }, async run() {
        const span = trace.getTracer("mine").startSpan("call " + key, { attributes: { url: "/v1?key=" + key } });
        span.addEvent("retry", { why: "refused " + key }).end();
        await accept("plan", async () => ({ said: "Use " + key }), { checks: { any: () => true } });
        throw new Error("Wrong: " + key);
      } });`,
  });
  await folder.start(["run", "campaign.ts"], {
    LAB_API_KEY: key,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true",
  }).ended;
  const sent = (signal: string) =>
    collector.requests.flatMap(({ path, body }) => (path === `/v1/${signal}` ? [String(body)] : [])).join();
  for (const before of ["call ", "key=", "refused ", "Wrong: "])
    expect(sent("traces")).toContain(`${before}[LAB_API_KEY]`);
  expect(sent("logs")).toContain("Use [LAB_API_KEY]");
  expect(sent("traces") + sent("logs")).not.toContain(key);
});
