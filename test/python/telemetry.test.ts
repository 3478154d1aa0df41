import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { RunRecord } from "../../engine/store/runs/run-record.ts";
import { allSpans } from "../../engine/views/spans/work-spans.ts";
import { modelServer } from "../model-server.ts";
import { testPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";

async function recorded(options: Parameters<typeof lab>[0], env = {}) {
  const { space } = lab({ backends: "{ compute: processes({ workers: 1 }) }", ...options });
  const ended = await space.start(["run", "campaign.ts", "--json", "--python", testPython], env).ended;
  const { id, result, error } = JSON.parse(ended.stdout);
  expect(error ?? null).toBeNull();
  const spans = allSpans(new RunRecord(space.runDir(id)));
  const journal = space.journal(id);
  /** The records under a span, without ids and times. */
  const under = (parent: string): any[] =>
    spans
      .filter((span) => span.parent === parent)
      .map(({ id, name }) => {
        if (name.startsWith("task ")) return { name };
        const { kind, scope, status, attributes } = journal.findLast((each) => each.id === id);
        const logs = journal
          .filter((each) => each.t === "log" && each.span === id && each.name !== "flowscope.chat.text")
          .map((log) => ({ ...log, at: 0, id: "", span: "" }));
        const same = { ...attributes, "gen_ai.response.id": undefined };
        return { name, kind, scope, status, attributes: same, logs, children: under(id) };
      });
  const tree = (task: string) => under(spans.find(({ name }) => name === `task ${task}`)!.id);
  return { result, spans, tree, journal, dir: space.runDir(id) };
}

test("accept records what TypeScript's does, and nests with OpenTelemetry's spans both ways", async () => {
  const { tree } = await recorded({
    top: `
      import { trace } from "@opentelemetry/api";
      import { accept, Rejected } from "flowscope";
      const within = (name, fn) => trace.getTracer("lab").startActiveSpan(name, (span) => fn().finally(() => span.end()));
      const propose = task({ name: "propose" }, (n) => [-2, 3, 4][n]);
      const positive = (x) => { if (x <= 0) throw new Rejected(x + " is not positive."); };
      const script = task({ name: "script" }, async () => {
        await within("outer", () => accept("size", ({ length }) => within("inner", async () => propose(length)),
          { checks: { positive, even: (x) => x % 2 === 0 }, maxAttempts: 5 }));
        await accept("spare", () => propose(0), { checks: { positive }, fallback: () => ({ x: 1 }) });
        await accept("none", () => 0, { checks: { positive } }).catch(() => {});
        await accept("bug", () => { throw new Error("A bug."); }).catch(() => {});
      });`,
    run: `await script(); await py("plain")(); await py("awaited")();`,
    files: {
      "sim.py": python`
        from contextlib import suppress
        from opentelemetry import trace
        from flowscope import NotAccepted, Rejected, accept, task
        within = trace.get_tracer("lab").start_as_current_span
        @task
        def propose(n): return [-2, 3, 4][n]
        def positive(x):
            if x <= 0: raise Rejected(f"{x} is not positive.")
        async def even(x): return x % 2 == 0
        def bug(_): raise ValueError("A bug.")
        def rest():
            yield accept("spare", lambda _: propose(0), checks={"positive": positive}, fallback=lambda _: {"x": 1})
            yield accept("none", lambda _: 0, checks={"positive": positive})
            yield accept("bug", bug)
        def plain():
            def produce(earlier):
                with within("inner"): return propose(len(earlier)).result()
            with within("outer"):
                accept("size", produce, checks={"positive": positive, "even": even}, max_attempts=5).result()
            for each in rest():
                with suppress(NotAccepted, ValueError): each.result()
        async def awaited():
            async def produce(earlier):
                with within("inner"): return await propose(len(earlier))
            with within("outer"):
                await accept("size", produce, checks={"positive": positive, "even": even}, max_attempts=5)
            for each in rest():
                with suppress(NotAccepted, ValueError): await each`,
    },
  });
  expect(tree("script").map(({ name }) => name)).toEqual([
    "outer",
    "accept spare",
    "accept none",
    "accept bug",
  ]);
  expect(tree("plain")).toEqual(tree("script"));
  expect(tree("awaited")).toEqual(tree("script"));
});

test("a rejection in either language is one in the other", async () => {
  const { result } = await recorded({
    top: `
      import { z } from "zod";
      import { accept, NotAccepted, Rejected } from "flowscope";
      export class Critic extends Agent {
        async judge(n) {
          if (n === 0) throw new Rejected("No JSON.", { check: "format" });
          if (n === 1) throw new Rejected("Too far.");
          if (n === 2) z.object({ xs: z.array(z.number()) }).parse({ xs: ["a"] });
          await accept("inner", () => 1, { checks: { never: () => false } });
        }
      }`,
    run: `
      const { attempts } = await accept("x", ({ length }) => py("judge")(length), { maxAttempts: 3, fallback: () => 0 });
      const error = await py("judge")(3).catch((error) => error);
      return {
        script: [...attempts, ...(error instanceof NotAccepted ? error.attempts : [])].map((each) => [each.rejectedBy, each.reason]),
        ...(await py("ask")(await launch(Critic))),
      };`,
    files: {
      "sim.py": python`
        from pydantic import BaseModel
        from flowscope import NotAccepted, Rejected, accept, task
        class Plan(BaseModel):
            xs: list[float]
        @task
        def judge(n):
            if n == 0: raise Rejected("No JSON.", check="format")
            if n == 1: raise Rejected("Too far.")
            if n == 2: Plan(xs=["a"])
            accept("inner", lambda _: 1, checks={"never": lambda _: False}).result()
        def verdicts(judge):
            attempts = accept("x", lambda earlier: judge(len(earlier)), max_attempts=3, fallback=len).result().attempts
            try: judge(3).result()
            except NotAccepted as error: attempts += error.attempts
            return [[each.rejected_by, each.reason] for each in attempts]
        def ask(critic): return {"ofScript": verdicts(critic.judge), "ofPython": verdicts(judge)}`,
    },
  });
  const verdicts = [
    ["format", "No JSON."],
    ["produce", "Too far."],
    ["schema", expect.stringMatching(/^xs\[0\]: .*number/)],
    ["never", "The check never returned false."],
  ];
  expect(result).toEqual({ script: verdicts, ofScript: verdicts, ofPython: verdicts });
});

test("LangChain's calls are the spans that they are in TypeScript, and no key is recorded", async () => {
  const server = await modelServer(({ messages }, { authorization }) => {
    const asked = messages.at(-1).content;
    if (asked === "Fail.") return { status: 401, text: `Wrong key: ${authorization}` };
    const usage = { input: 9, output: 4, cached: 3, reasoning: 2 };
    if (asked === "Call.") return { call: { name: "expert", arguments: '{"question":"Stable?"}' }, usage };
    return { text: asked === "Stream." ? ["It is made-", "up-key", ", yes."] : "Yes.", usage };
  });
  const { tree, journal, result, spans, dir } = await recorded(
    {
      top: `
        import { tool } from "@langchain/core/tools";
        import { Command } from "@langchain/langgraph";
        import { ChatOpenAI } from "@langchain/openai";
        import { z } from "zod";
        const script = task({ name: "script" }, async () => {
          const model = new ChatOpenAI({ model: "m", apiKey: "none", temperature: 0.5, configuration: { baseURL: process.env.MODEL_URL } });
          const expert = tool(async ({ question }) => (await model.invoke(question)).text, { name: "expert", schema: z.object({ question: z.string() }) });
          const steer = tool(() => new Command({ update: { kept: 1, big: 2 }, goto: "next" }), { name: "steer", schema: z.object({}) });
          const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
          const asked = await model.invoke([["system", "Be brief."], { role: "user", content: [image] }, ["user", "Call."]]);
          await model.invoke([asked, await expert.invoke(asked.tool_calls[0])]);
          await expert.invoke({ question: "x".repeat(100_000) });
          await steer.invoke({}, { metadata: { flowscope_untracked: ["big"] } });
        });`,
      run: `await script(); await py("plain")(); await py("awaited")(); await py("streamed")(); return failure(py("refused")());`,
      files: {
        "sim.py": python`
          import asyncio, os, sys
          def parts():
              from langchain_core.tools import tool
              from langchain_openai import ChatOpenAI
              from langgraph.types import Command
              os.environ["LATE_KEY"] = "made-" + "up-key"
              model = ChatOpenAI(model="m", api_key=os.environ["LATE_KEY"], temperature=0.5, base_url=os.environ["MODEL_URL"], stream_usage=True)
              @tool(description="Knows.")
              def expert(question: str): return (model | (lambda answer: answer.text)).invoke(question)
              @tool(description="Steers.")
              def steer(): return Command(update={"kept": 1, "big": 2}, goto="next")
              return model, expert, steer
          IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
          PROMPT = [("system", "Be brief."), ("user", [IMAGE]), ("user", "Call.")]
          UNTRACKED = {"metadata": {"flowscope_untracked": ["big"]}}
          def plain():
              assert "langchain_core" not in sys.modules
              model, expert, steer = parts()
              asked = model.invoke(PROMPT)
              model.invoke([asked, expert.invoke(asked.tool_calls[0])])
              expert.invoke({"question": "x" * 100_000})
              steer.invoke({}, UNTRACKED)
          async def awaited():
              model, expert, steer = parts()
              asked = await model.ainvoke(PROMPT)
              await model.ainvoke([asked, await expert.ainvoke(asked.tool_calls[0])])
              await expert.ainvoke({"question": "x" * 100_000})
              await steer.ainvoke({}, UNTRACKED)
          async def streamed():
              from langchain_core.tools import tool
              model = parts()[0]
              list(model.stream("Stream."))
              [piece async for piece in model.astream("Stream.")]
              @tool(description="Waits.")
              async def wait():
                  waiting.cancel()
                  await asyncio.Event().wait()
              waiting = asyncio.create_task(wait.ainvoke({}))
              await asyncio.wait([waiting])
          def refused(): parts()[0].invoke("Fail.")`,
      },
    },
    { MODEL_URL: server.url },
  );
  expect(tree("script")).toHaveLength(5);
  expect(tree("plain")).toEqual(tree("script"));
  expect(tree("awaited")).toEqual(tree("script"));

  const [sync, async] = tree("streamed");
  expect(async).toEqual(sync);
  expect(sync.attributes).toMatchObject({
    "gen_ai.output.messages": expect.stringContaining("It is [LATE_KEY], yes."),
    "gen_ai.usage.input_tokens": 9,
  });
  const pieces = journal.flatMap(({ attributes }) => attributes?.["flowscope.chat.text"] ?? []);
  expect(pieces[0]).toBe("It is ");
  const cancelled = journal.findLast(({ name }) => name === "execute_tool wait");
  expect(cancelled).toMatchObject({ end: expect.any(Number), status: { code: 0 } });

  expect(tree("refused")).toMatchObject([{ status: { code: 2 }, attributes: { "error.type": result.name } }]);
  expect(result.message).toContain("Wrong key: Bearer [LATE_KEY]");
  expect(spans.find(({ name }) => name === "chat m")!.attributes["gen_ai.response.id"]).toMatch(/^answer-/);
  // The error holds its request, which is pickled, and bytes may be kept in base64 at any offset.
  const forms = ["made-up-key", ...[0, 1, 2].map((skip) => btoa("made-up-key".slice(skip, skip + 9)))];
  for (const entry of fs.readdirSync(dir, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || /code|sources/.test(path.relative(dir, entry.parentPath))) continue;
    const text = fs.readFileSync(path.join(entry.parentPath, entry.name), "latin1");
    expect([entry.name, forms.filter((form) => text.includes(form))]).toEqual([entry.name, []]);
  }
});
