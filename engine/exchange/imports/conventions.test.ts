import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { findPython } from "../../../scripts/python.mjs";
import { loopback } from "../../../test/loopback.ts";
import { workspace } from "../../../test/workspace.ts";
import { runIds } from "../../store/runs/workspace.ts";
import { modelCalls, sumUsage } from "../../store/usage/usage.ts";
import { otlpLines } from "../otlp/otlp-export.ts";
import { recorded } from "./fixtures/recorded.ts";
import { imported, viewed } from "./fixtures/viewed.ts";
import { lines, nanos, pairs, request, span, spanId, TRACE } from "./fixtures/traces.ts";
import { startReceiver } from "./receiver.ts";

/** What the model server reported, less what an instrumentation does not record. */
const USED = { calls: 2, unmeasured: 0, input: 320, output: 50, cached: 164, reasoning: 15 };
const INSTRUMENTATIONS = {
  "openinference-openai": USED,
  "openinference-langchain": USED,
  "openinference-both": USED,
  "openllmetry-openai": USED,
  "openllmetry-events": USED,
  "openllmetry-langchain": { ...USED, reasoning: null },
  "openllmetry-both": { ...USED, reasoning: null },
  "opentelemetry-openai": { ...USED, cached: null, reasoning: null },
};

function expectTheStudy(run: ReturnType<typeof viewed>, used: object) {
  expect(run.record.run.status).toBe("done");
  expect(run.usage.run).toMatchObject(used);
  expect(sumUsage(modelCalls(run.record.tables.all("spans")))).toEqual(run.usage.run);
  const asked = ["system: You study metals.", "user: What is the energy of copper?"];
  // An earlier OpenLLMetry records an empty text as two quotes.
  const call = expect.stringMatching(
    /^assistant(, replying)?: ("" )?\[calls relax\] {\s*"metal": ?"Cu"\s*}$/,
  );
  const details = run.usage.rows.map(({ span }) => run.detail(span!.id));
  expect(details.map(({ said }) => said)).toEqual([
    [...asked, call],
    [...asked, call, "tool: [result] -3.54 eV", "assistant, replying: Copper has -3.54 eV."],
  ]);
  expect(details.flatMap(({ events }) => events)).toEqual([]);
  expect(details.flatMap(({ attributes }) => attributes).join()).not.toMatch(/input_messages|prompt\.0/);
}

test.each([
  ...Object.entries(INSTRUMENTATIONS).filter(([name]) => !name.endsWith("langchain")),
  ["openllmetry-openai-0.47", USED] as const,
  ["openllmetry-langchain-0.47", { ...USED, reasoning: null }] as const,
])("what %s recorded gives each call, message and token once, and is sent only on request", (name, used) => {
  const run = imported(recorded(`${name}.jsonl`));
  expectTheStudy(run, used);
  const withheld = [...otlpLines(run.record)].join("");
  expect(withheld).not.toMatch(/metals|copper|\bCu\b|3\.54/i);
  expect(imported(withheld).usage.run).toEqual(run.usage.run);
  vi.stubEnv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");
  onTestFinished(() => void vi.unstubAllEnvs());
  expectTheStudy(imported([...otlpLines(run.record)].join("")), used);
});

test.each(["openinference-both", "openllmetry-both", "openllmetry-langchain-0.47"])(
  "a tool that %s recorded shows its arguments and its result",
  (name) => {
    const run = imported(recorded(`${name}.jsonl`));
    const tool = run.record.tables.all("spans").find((one) => one.name.includes("relax"))!;
    expect(run.detail(tool.id).said).toEqual([
      expect.stringMatching(/^tool relax: \[arguments\] .*Cu.* \[result\] .*-3\.54 eV/),
    ]);
  },
);

const chat = (attributes: Record<string, string>, events: object[] = []) =>
  request(
    span(1, null, "chat", { attributes: pairs({ "gen_ai.operation.name": "chat", ...attributes }), events }),
  );
const event = (name: string, attributes: Record<string, string>) => ({ name, attributes: pairs(attributes) });
const logs = (...records: [string, string][]) => ({
  resourceLogs: [
    {
      scopeLogs: [
        {
          logRecords: records.map(([eventName, content]) => ({
            traceId: TRACE,
            spanId: spanId(1),
            timeUnixNano: nanos(5),
            eventName,
            body: { kvlistValue: { values: pairs({ content }) } },
          })),
        },
      ],
    },
  ],
});
const saidIn = (...documents: object[]) => imported(lines(...documents)).detail(spanId(1)).said;

test("messages in span events are read in each of their forms, and withheld", () => {
  const calls = JSON.stringify([{ function: { name: "relax", arguments: "Cu" } }]);
  const run = imported(
    lines(
      chat({ "gen_ai.retrieval.query.text": "secret" }, [
        event("gen_ai.system.message", { "gen_ai.event.content": '{"content": "Keep a secret."}' }),
        event("gen_ai.user.message", { content: '{"secret": 1}' }),
        event("gen_ai.assistant.message", { tool_calls: calls }),
        event("gen_ai.choice", { message: '{"content": "No secret."}' }),
        event("gen_ai.choice", { message: "Another secret." }),
        event("retry", { reason: "busy" }),
      ]),
    ),
  );
  expect(run.detail(spanId(1))).toMatchObject({
    said: [
      "system: Keep a secret.",
      'user: {"secret": 1}',
      "assistant: [calls relax] Cu",
      "assistant, replying: No secret.",
      "assistant, replying: Another secret.",
    ],
    events: [{ name: "retry" }],
  });
  const sent = [...otlpLines(run.record)].join("");
  expect([/secret|relax/.test(sent), sent.includes("busy")]).toEqual([false, true]);
});

test("a message that attributes, span events and log records all tell is shown once", () => {
  const told = chat({ "gen_ai.prompt.0.content": "Ask." }, [
    event("gen_ai.user.message", { content: "Ask." }),
    event("gen_ai.choice", { content: "Reply." }),
  ]);
  expect(saidIn(told, logs(["gen_ai.user.message", "Ask."], ["gen_ai.choice", "Reply."]))).toEqual([
    "user: Ask.",
    "assistant, replying: Reply.",
  ]);
});

test("messages keep their order past the tenth, and where a clock gives them one time", () => {
  const texts = Array.from({ length: 12 }, (_, index) => `m${index}`);
  const expected = texts.map((text) => `user: ${text}`);
  const spread = texts.map((text, index) => [`llm.input_messages.${index}.message.content`, text]);
  expect(saidIn(chat(Object.fromEntries(spread)))).toEqual(expected);
  expect(
    saidIn(chat({}), logs(...texts.map((text): [string, string] => ["gen_ai.user.message", text]))),
  ).toEqual(expected);
});

if (process.env.SOAK_INSTRUMENTATIONS)
  describe("the real packages", () => {
    const run = promisify(execFile);
    const root = path.join(import.meta.dirname, "../../..");
    const environment = path.join(root, "node_modules/.cache/instrumentations");
    const python = path.join(environment, "bin/python");
    beforeAll(async () => {
      await run(findPython()!, ["-m", "venv", environment]);
      await run(python, [
        "-m",
        "pip",
        "install",
        "--no-compile",
        "-qr",
        path.join(root, "python/requirements-instrumentations.txt"),
      ]);
    }, 900_000);

    test.each(Object.entries(INSTRUMENTATIONS))("%s sends the receiver a whole study", async (name, used) => {
      const model = await loopback(({ body }, response) => {
        const last = JSON.parse(body.toString()).messages.at(-1).role === "tool";
        const call = {
          id: "call_1",
          type: "function",
          function: { name: "relax", arguments: '{"metal":"Cu"}' },
        };
        const message = last ? { content: "Copper has -3.54 eV." } : { content: null, tool_calls: [call] };
        const [input, output, cached, reasoning] = last ? [200, 20, 100, 5] : [120, 30, 64, 10];
        const reply = {
          id: `chatcmpl-${last ? 2 : 1}`,
          model: "small-1",
          choices: [
            {
              index: 0,
              message: { role: "assistant", ...message },
              finish_reason: last ? "stop" : "tool_calls",
            },
          ],
          usage: {
            prompt_tokens: input,
            completion_tokens: output,
            total_tokens: input + output,
            prompt_tokens_details: { cached_tokens: cached },
            completion_tokens_details: { reasoning_tokens: reasoning },
          },
        };
        response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
      });
      const { dir } = workspace();
      const receiver = await startReceiver(dir, 0, expect.unreachable);
      onTestFinished(() => receiver.close());
      const script = path.join(import.meta.dirname, "fixtures/instrumented.py");
      const { stderr } = await run(python, ["-W", "ignore", script, name, model.url, receiver.url], {
        env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" },
      });
      expect(stderr).not.toContain("Refused");
      expect(runIds(dir)).toHaveLength(1);
      expectTheStudy(viewed(dir, runIds(dir)[0]!), used);
    });
  });
