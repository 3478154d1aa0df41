import { expect, test } from "vitest";
import { modelServer } from "../../test/model-server.ts";
import { until, Workspace, workspace } from "../../test/workspace.ts";
import { describeOnSlurm } from "../backends/slurm/fixtures/cluster.ts";
import { RunRecord } from "../store/runs/run-record.ts";
import { tokensOf } from "../store/usage/usage.ts";
import { allSpans } from "../views/spans/work-spans.ts";

const MODEL = `
  import { ChatOpenAI } from "@langchain/openai";
  const model = new ChatOpenAI({ model: "m", apiKey: "none", maxRetries: 0, configuration: { baseURL: process.env.MODEL_URL } });`;

function lineages(spans, name: string) {
  const above = (span) => (span ? [...above(spans.find(({ id }) => id === span.parent)), span.name] : []);
  return spans.filter((span) => span.name === name).map((span) => above(span).slice(1).join(" > "));
}

test("a call in a task is a span under that task on every local backend, with no set-up", async () => {
  const server = await modelServer(() => ({
    text: "Yes.",
    usage: { input: 9, output: 4, cached: 3, reasoning: 2 },
  }));
  const folder = workspace({
    "campaign.ts": `${MODEL}
      import { tool } from "@langchain/core/tools";
      import { z } from "zod";
      import { campaign, inline, processes, task, threads } from "flowscope";
      const expert = tool(async ({ question }) => (await model.invoke(question)).text, {
        name: "expert", description: "Knows.", schema: z.object({ question: z.string() }) });
      const ask = task({ name: "ask" }, () => expert.invoke({ question: "Stable?" }));
      const backends = { inline: inline(), threads: threads({ workers: 1 }), processes: processes({ workers: 1 }) };
      export default campaign({ name: "asking", backends,
        run: () => Promise.all(Object.keys(backends).map((backend) => ask.with({ backend, name: backend })())) });`,
  });
  const { stdout } = await folder.start(["run", "campaign.ts", "--json"], { MODEL_URL: server.url }).ended;
  const spans = allSpans(new RunRecord(folder.runDir(JSON.parse(stdout).id)));
  expect(lineages(spans, "chat m").sort()).toEqual(
    ["inline", "processes", "threads"].map((name) => `task ${name} > execute_tool expert > chat m`),
  );
  for (const chat of spans.filter(({ name }) => name === "chat m")) {
    expect(tokensOf(chat)).toEqual({ input: 9, output: 4, cached: 3, reasoning: 2 });
    expect(JSON.parse(chat.attributes["gen_ai.output.messages"] as string)).toEqual([
      { role: "assistant", parts: [{ type: "text", content: "Yes." }], finish_reason: "stop" },
    ]);
  }
  expect(spans.find(({ name }) => name === "execute_tool expert")!.attributes).toMatchObject({
    "gen_ai.tool.call.arguments": '{"question":"Stable?"}',
    "gen_ai.tool.call.result": "Yes.",
  });
});

test("streamed text is in the journal before the call ends, and a resume counts what was paid for twice", async () => {
  let release!: (text: string) => void;
  const rest = new Promise<string>((resolve) => (release = resolve));
  const server = await modelServer((request) =>
    request.stream ? { text: ["The first", rest], usage: { input: 7, output: 5 } } : { text: "Short." },
  );
  const folder = workspace({
    "graph.ts": `${MODEL}
      import fs from "node:fs";
      import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
      export const graph = new StateGraph(MessagesAnnotation)
        .addNode("writer", async ({ messages }) => {
          for await (const piece of await model.stream(messages));
          if (!fs.existsSync("mended")) throw new Error("Not yet.");
          return { messages: [await model.invoke(messages)] };
        })
        .addEdge("__start__", "writer");`,
  });
  const env = { MODEL_URL: server.url };
  const running = folder.start(["run", "graph.ts", "--messages", "Write."], env);
  const id = await running.id();
  const piece = await until(() => folder.journal(id).find(({ name }) => name === "flowscope.chat.text"));
  expect(piece.attributes).toEqual({ "flowscope.chat.text": "The first" });
  expect(folder.journal(id).filter((record) => record.id === piece.span)).toMatchObject([
    { name: "chat m", place: { node: "writer" } },
  ]);
  release(" and the last.");
  expect((await running.ended).code).toBe(1);

  folder.write("mended");
  expect((await folder.start(["resume", id], env).ended).code).toBe(0);
  const spans = allSpans(new RunRecord(folder.runDir(id)));
  expect(lineages(spans, "chat m")).toEqual(Array(3).fill("invoke_workflow graph > node writer > chat m"));
  expect(spans.filter(({ name }) => name === "chat m").map((span) => tokensOf(span).input)).toEqual([
    7,
    7,
    null,
  ]);
  expect(spans.find(({ id }) => id === piece.span)!.attributes["gen_ai.output.messages"]).toContain(
    "The first and the last.",
  );
});

describeOnSlurm("on Slurm", () => {
  test("a call is a span under its task, in a job and in a pilot, and both have the variables of .env", async () => {
    const folder = new Workspace({
      ".env": "ANSWER=From the file.",
      "campaign.ts": `
        import { FakeListChatModel } from "@langchain/core/utils/testing";
        import { campaign, slurm, task } from "flowscope";
        const ask = task({ name: "ask" }, async () =>
          (await new FakeListChatModel({ responses: [process.env.ANSWER] }).invoke("Well?")).text);
        const backends = { jobs: slurm({ mode: "jobs" }), pilot: slurm({ mode: "pilot", cpus: 1, timeMinutes: 10 }) };
        export default campaign({ name: "asking", backends,
          run: () => Promise.all(Object.keys(backends).map((backend) => ask.with({ backend, name: backend })())) });`,
    });
    try {
      const { id, result } = await folder.json("run", "campaign.ts");
      expect(result).toEqual(["From the file.", "From the file."]);
      expect(lineages(allSpans(new RunRecord(folder.runDir(id))), "chat FakeListChatModel").sort()).toEqual([
        "task jobs > chat FakeListChatModel",
        "task pilot > chat FakeListChatModel",
      ]);
    } finally {
      await folder.remove();
    }
  });
});

test("a key that enters the environment between two tool calls is hidden in the second", async () => {
  const folder = workspace({
    "campaign.ts": `
      import { tool } from "@langchain/core/tools";
      import { campaign, inline } from "flowscope";
      const echo = tool((text) => text, { name: "echo", description: "Echoes." });
      export default campaign({ name: "late", backends: { inline: inline() }, async run() {
        await echo.invoke("first");
        await echo.invoke((process.env.LATE_KEY = "made-up-" + "value"));
      } });`,
  });
  const spans = allSpans(new RunRecord(folder.runDir((await folder.json("run", "campaign.ts")).id)));
  const results = spans.flatMap(({ attributes }) => attributes["gen_ai.tool.call.result"] ?? []);
  expect(results).toEqual(["first", "[LATE_KEY]"]);
});
