import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../../test/workspace.ts";
import { chooseGraph, readGraphProject } from "./graph-project.ts";
import { sourceOfListed } from "./listed-source.ts";

const GRAPHS = `
  import { Annotation, entrypoint, StateGraph } from "@langchain/langgraph";
  import { z } from "zod";
  const State = Annotation.Root({ x: Annotation(), greeting: Annotation() });
  const build = () => new StateGraph(State)
    .addNode("double", ({ x }) => ({ x: x * 2 }))
    .addNode("greet", async ({ x }, { store }) => {
      await store.put(["seen"], "x", { x });
      return { x: x + 1, greeting: process.env.GREETING };
    })
    .addEdge("__start__", "double").addEdge("double", "greet");
  export const uncompiled = build();
  export const promised = Promise.resolve(build().compile());
  export const makeAgent = async () => ({ graph: build().compile() });
  export const functional = entrypoint("functional", async (x) => x * 2 + 1);
  export default new StateGraph({
    state: z.object({ size: z.number(), mode: z.string(), area: z.number() }),
    input: z.object({ size: z.number().positive().describe("In nm"), mode: z.enum(["fast", "exact"]).default("fast") }),
  }).addNode("square", ({ size }) => ({ area: size ** 2 })).addEdge("__start__", "square").compile();`;

const PROJECT = {
  "app/src/graphs.ts": GRAPHS,
  "app/settings.env": "GREETING=grüß dich\n",
  "app/langgraph.json": JSON.stringify({
    graphs: {
      uncompiled: "./src/graphs.js:uncompiled",
      promised: { path: "src/graphs.ts:promised", description: "Later." },
      factory: ".\\src\\graphs.ts:makeAgent",
      functional: "./src/graphs.ts:functional",
      typed: "./src/graphs.ts",
    },
    env: "settings.env",
  }),
};

test("each form of graph runs from langgraph.json, with its env file and a store", async () => {
  const folder = workspace(PROJECT);
  const run = (graph, input) => folder.json("run", "app/langgraph.json", "--graph", graph, "--input", input);
  const runs = await Promise.all([
    run("promised", '{"x": 2}'),
    run("factory", '{"x": 2}'),
    run("functional", "2"),
  ]);
  expect(runs.map(({ result }) => result)).toEqual([
    { x: 5, greeting: "grüß dich" },
    { x: 5, greeting: "grüß dich" },
    5,
  ]);
});

test("a graph on the project's own LangGraph is drawn, forked and compared like any campaign", async () => {
  const folder = workspace(PROJECT);
  const modules = path.join(ROOT, "node_modules");
  // Copies, and not links, so that Node loads them a second time. What they depend on is found one folder up.
  const filter = (file: string) => !/\.(map|c?ts|cjs)$/.test(file);
  for (const name of ["core", "langgraph", "langgraph-checkpoint"])
    fs.cpSync(path.join(modules, "@langchain", name), folder.path("app/node_modules/@langchain", name), {
      recursive: true,
      filter,
    });
  fs.symlinkSync(modules, folder.path("node_modules"), "junction");
  folder.write(
    "app/src/graphs.ts",
    `${GRAPHS.replace("x: x * 2", "x: await twice.invoke({ x })").replace('"double", (', '"double", async (')}
     import { tool } from "@langchain/core/tools";
     const twice = tool(({ x }) => x * 2, { name: "twice", description: "Doubles.", schema: z.object({ x: z.number() }) });`,
  );
  const run = await folder.json("run", "app/langgraph.json", "--graph", "uncompiled", "--x", "2");
  expect(run.result.x).toBe(5);
  const [compiled] = fs
    .readdirSync(path.join(folder.runDir(run.id), "code/1"))
    .filter((name) => name.endsWith(".mjs"));
  expect(fs.readFileSync(path.join(folder.runDir(run.id), "code/1", compiled!), "utf8")).toContain(
    "app/node_modules/@langchain/langgraph",
  );
  const journal = folder.journal(run.id);
  expect(journal.find(({ t }) => t === "graph").drawing).toMatchObject({
    name: "uncompiled",
    edges: [{ target: "double" }, { target: "greet" }, { target: "__end__" }],
  });
  expect(journal.find(({ t }) => t === "span")).toMatchObject({
    name: "execute_tool twice",
    place: { node: "double" },
  });

  const fork = await folder.json("fork", run.id, "--at", "1", "--state", "x=10");
  expect(fork.result.x).toBe(11);
  expect((await folder.json("compare", run.id, fork.id)).differences).toMatchObject([
    { where: "result.x", left: "5", right: "11" },
  ]);
});

test("a file that exports a graph takes its input schema as settings, and wrong input starts no run", async () => {
  const folder = workspace(PROJECT);
  const file = "app/src/graphs.ts";
  const [help, wrong, good] = await Promise.all([
    folder.flowscope("run", file, "--help"),
    folder.flowscope("run", file, "--input", '{"size": -1}'),
    folder.json("run", file, "--size", "3"),
  ]);
  expect(help.stdout).toMatch(/--size <number> +In nm\n +--mode <fast\|exact> +\(default: fast\)/);
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("size (--size) cannot be -1") });
  expect(good.result).toEqual({ size: 3, mode: "fast", area: 9 });
  expect(await folder.json("runs")).toMatchObject([{ campaign: "graphs" }]);
});

test.each([
  [
    "package",
    { "agent.ts": 'import "@langchain/no-such-provider";' },
    "npm install @langchain/no-such-provider",
  ],
  ["export", { "agent.ts": "export const other = 1;" }, 'has no export "graph". It exports other.'],
  ["file", {}, "agent.js, which does not exist"],
  [
    "version",
    {
      "agent.ts": 'import "@langchain/langgraph";',
      "node_modules/@langchain/langgraph/package.json": '{ "version": "0.4.9", "main": "index.js" }',
      "node_modules/@langchain/langgraph/index.js": "",
    },
    "uses @langchain/langgraph 0.4.9, and Flowscope runs version 1.x",
  ],
])("a project without the right %s is told so", async (_what, files, message) => {
  const folder = workspace({
    ...files,
    "langgraph.json": '{ "graphs": { "agent": "./agent.js:graph" }, "env": ".env" }',
  });
  expect(await folder.flowscope("run", "langgraph.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("langgraph.json is read as Windows saves it, and its faults are named", () => {
  const folder = workspace();
  const file = folder.path("langgraph.json");
  const choose = (text: string, name?: string) => {
    folder.write("langgraph.json", text);
    return chooseGraph(file, readGraphProject(file), name);
  };
  const two = '\ufeff{\r\n "graphs": { "a": "./a.ts:graph", "b": "./b.py:graph" }\r\n}\r\n';
  expect(choose(two, "a")).toEqual({
    name: "a",
    source: "./a.ts",
    file: folder.path("a.ts"),
    exported: "graph",
  });
  expect(() => choose(two)).toThrow("has several graphs. Choose one with --graph: a, b.");
  expect(() => choose(two, "c")).toThrow('has no graph "c"');
  expect(choose(two, "b")).toMatchObject({ file: folder.path("b.py"), exported: "graph" });
  expect(() => choose('{\n "graphs": { "a": "./a.ts",\n }}')).toThrow("langgraph.json:3 is not JSON");
  expect(() => choose('{ "graphs": { "a": {} } }')).toThrow('the graph "a" must be');
});

test("a graph's context is a setting, with its schema's defaults", async () => {
  const folder = workspace({
    "graph.ts": `
      import { StateGraph } from "@langchain/langgraph";
      import { z } from "zod";
      const Context = z.object({ model: z.string().default("small"), user: z.string() });
      export default new StateGraph(z.object({ said: z.string().optional() }), Context)
        .addNode("greet", (_state, { context }) => ({ said: context.model + " " + context.user }))
        .addEdge("__start__", "greet");`,
  });
  const [good, lacking] = await Promise.all([
    folder.json("run", "graph.ts", "--context", '{"user": "Ada"}'),
    folder.flowscope("run", "graph.ts"),
  ]);
  expect(good.result).toEqual({ said: "small Ada" });
  expect(lacking).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("context.user (--context) is required"),
  });
});

test("a project gets what LangGraph's server gives: an Annotation's context, a logger and a recursion limit", async () => {
  const folder = workspace({
    "langgraph.json": JSON.stringify({
      graphs: { loop: "./src/loop.js:graph" },
      env: { UNSET: null, LIST: [1, 2] },
      store: { index: { embed: "openai:text-embedding-3-small", dims: 1536 } },
    }),
    "src/loop.ts": `
      import { Annotation, StateGraph } from "@langchain/langgraph";
      import { getLogger } from "@langchain/langgraph-sdk/logging";
      const logger = getLogger();
      const State = Annotation.Root({ n: Annotation<number>, saw: Annotation<unknown> });
      export const graph = new StateGraph(State, Annotation.Root({ user: Annotation<string> }))
        .addNode("add", ({ n }, { context, configurable }) => {
          if (n === 0) logger.info("starting", { n });
          return { n: n + 1, saw: [context.user, configurable.user, "UNSET" in process.env, process.env.LIST] };
        })
        .addEdge("__start__", "add")
        .addConditionalEdges("add", ({ n }) => (n < 30 ? "add" : "__end__"));`,
  });
  const words = ["run", "langgraph.json", "--n", "0", "--context", '{"user": "Ada"}', "--json"];
  const { stdout, stderr } = await folder.flowscope(...words, "--recursion-limit", "2");
  const { id, error } = JSON.parse(stdout);
  expect(error.message).toContain("Recursion limit of 2 reached");
  expect(stderr).toContain("info: starting { n: 0 }");
  expect(stderr).toContain('"store.index" is ignored');
  const { result } = await folder.json("resume", id, "--recursion-limit", "40");
  expect(result).toEqual({ n: 30, saw: ["Ada", "Ada", false, "[1,2]"] });
});

test("a listed graph leads to the file that it is written in, or else to its project", () => {
  const graphs = { js: "./src/a.js:graph", py: "./b.py:graph", module: "lab.c:graph", gone: "./d.ts:graph" };
  const files = ["p/src/a.ts", "p/b.py", "p/src/lab/c.py", "p/langgraph.json"];
  const folder = workspace(Object.fromEntries(files.map((file) => [file, ""])));
  folder.write("p/langgraph.json", JSON.stringify({ dependencies: ["."], graphs }));
  expect(Object.keys(graphs).map((name) => sourceOfListed(folder.dir, `p/langgraph.json#${name}`))).toEqual(
    files,
  );
});
