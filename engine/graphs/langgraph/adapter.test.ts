import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import {
  Annotation,
  Command,
  END,
  InMemoryStore,
  MessagesAnnotation,
  MessagesValue,
  START,
  StateGraph,
  StateSchema,
} from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { inline, launch, task, threads } from "flowscope";
import { asNode, asTool, handoffTool, runGraph } from "flowscope/langgraph";
import { expect, test } from "vitest";
import { z } from "zod";
import { failureOf, loadTasks, testFlow } from "../../flow/fixtures/test-flow.ts";

const { echo, Tally } = loadTasks(import.meta.url, "../../backends/fixtures/contract-tasks.mjs");
const calling = (...calls: [string, object][]) =>
  new AIMessage({ content: "", tool_calls: calls.map(([name, args], i) => ({ id: `c${i}`, name, args })) });
const toolGraph = (state: any, node: ToolNode) =>
  new StateGraph(state).addNode("tools", node).addEdge(START, "tools").compile();

test("a node is a block that owns its tasks, and its Command routes, with values exact", async () => {
  const on = await testFlow({ pool: threads({ workers: 1 }) });
  const odd = [NaN, Infinity, new Date(1), new Float64Array([1]), 2n];
  const jump = asNode("jump", () => echo(new Command({ update: { odd }, goto: "land" })));
  const graph = new StateGraph(Annotation.Root({ odd: Annotation<unknown>, landed: Annotation<unknown> }))
    .addNode("jump", jump, { ends: ["land", END] })
    .addNode(
      "land",
      asNode("land", (state: any) => ({ landed: state.odd })),
    )
    .addEdge(START, "jump")
    .compile();
  expect(await on.run(() => runGraph(graph, { odd: null }))).toStrictEqual({ odd, landed: odd });
  expect(on.record.states().at(-1)!.state).toStrictEqual({ odd, landed: odd });
  expect(on.row("task.000001")).toMatchObject({ parent: "block.000001", node: "jump" });
});

test("each call that a model chooses is one task, and what is bound wins over the model", async () => {
  const on = await testFlow({ here: inline() });
  const add = task({ name: "add" }, ({ tally, by }: any) => tally.add(by));
  const { messages }: any = await on.run(async () => {
    const schema = z.looseObject({ by: z.number() });
    const node = new ToolNode([
      asTool(add, { description: "Adds.", schema, bind: { tally: await launch(Tally) } }),
    ]);
    const input = { messages: [calling(["add", { by: 2 }], ["add", { by: 2, tally: "mine" }])] };
    return runGraph(toolGraph(MessagesAnnotation, node), input);
  });
  expect(messages.slice(1).map((message: any) => [message.tool_call_id, message.content])).toEqual([
    ["c0", "2"],
    ["c1", "4"],
  ]);
  expect(on.record.components().filter(({ kind }) => kind === "task")).toHaveLength(2);
});

test.each([true, false])(
  "errors behave as a plain tool's do, with handleToolErrors %s",
  async (handleToolErrors) => {
    const on = await testFlow({ here: inline() });
    const body = (_input: object) => Promise.reject(new RangeError("Diverged."));
    const about = { description: "Simulates.", schema: z.object({ x: z.number() }) };
    const outcome = (one: any, call: [string, object]) =>
      on
        .run(() =>
          runGraph(toolGraph(MessagesAnnotation, new ToolNode([one], { handleToolErrors })), {
            messages: [calling(call)],
          }),
        )
        .then(
          ({ messages }: any) => [messages[1].status, messages[1].content.split("\n")[0]],
          (error) => [error.name, error.message.split("\n")[0]],
        );
    const calls: [string, object][] = [
      ["sim", { x: 1 }],
      ["sim", { x: "one" }],
      ["other", {}],
    ];
    for (const call of calls) {
      const ours = await outcome(asTool(task({ name: "sim" }, body), about), call);
      expect(ours).toEqual(await outcome(tool(body, { name: "sim", ...about }), call));
    }
    expect(on.record.components().map(({ state }) => state)).toEqual(["failed"]);
  },
);

test.each([
  ["an Annotation", Annotation.Root({ ...MessagesAnnotation.spec, topic: Annotation<string> })],
  ["a zod object", z.object({ messages: z.array(z.any()), topic: z.string() })],
  ["a StateSchema", new StateSchema({ messages: MessagesValue, topic: z.string() })],
])(
  "a handoff is one task, and gives the parent's node the description, with %s",
  async (_kind, state: any) => {
    const on = await testFlow({ pool: threads({ workers: 1 }) });
    const got: any[] = [];
    const graph = new StateGraph(state)
      .addNode("supervisor", toolGraph(state, new ToolNode([handoffTool("researcher", "Finds things.")])), {
        ends: ["researcher"],
      })
      .addNode("researcher", (given: any) => (got.push(given), {}))
      .addEdge(START, "supervisor")
      .compile();
    const messages = [
      new HumanMessage("Go."),
      calling(["transfer_to_researcher", { task_description: "Find {é}." }]),
    ];
    await on.run(() => runGraph(graph, { messages, topic: "copper" }));
    expect(got).toMatchObject([{ topic: "copper", messages: [{ content: "Find {é}." }] }]);
    expect(on.record.components()).toMatchObject([{ name: "transfer_to_researcher", state: "done" }]);
  },
);

test("a handoff with no parent graph says so", async () => {
  const on = await testFlow({ here: inline() });
  const node = new ToolNode([handoffTool("researcher", "Finds things.")], { handleToolErrors: false });
  const messages = [calling(["transfer_to_researcher", { task_description: "x" }])];
  const error = await failureOf(on.run(() => runGraph(toolGraph(MessagesAnnotation, node), { messages })));
  expect(error.message).toContain("has no parent graph");
});

test("wrong calls are named", () => {
  expect(() => asTool((() => 1) as any, { description: "x", schema: z.object({}) })).toThrow("needs a task");
  expect(() => asTool(echo, { description: "x" } as any)).toThrow("schema must be an object");
  expect(() => (handoffTool as any)("researcher")).toThrow("needs the name of a node and a description");
});

test("a node's thread_id is its caller's, or else one of this cycle and run alone that a store takes", async () => {
  const on = await testFlow({ here: inline() });
  const graph = new StateGraph(Annotation.Root({ thread: Annotation<string> }))
    .addNode("remember", async (_state, { configurable, store }) => {
      await store!.put([configurable!.thread_id], "seen", {});
      return { thread: configurable!.thread_id };
    })
    .addEdge(START, "remember")
    .compile({ store: new InMemoryStore() });
  const configs = [{}, {}, { configurable: { thread_id: "mine" } }];
  const outputs = await on.run(() => Promise.all(configs.map((config) => runGraph(graph, {}, config))));
  expect(outputs.map(({ thread }) => thread)).toEqual([`${on.flow.id}-0`, `${on.flow.id}-1`, "mine"]);
});
