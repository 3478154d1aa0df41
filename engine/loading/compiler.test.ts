import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { workspace } from "../../test/workspace.ts";
import { librariesOf } from "../system/preload.ts";
import { Compiler } from "./compiler.ts";

test.each([
  ['import { accept as gate } from "flowscope"; export default gate;', true],
  ['export { trace } from "@opentelemetry/api";', true],
  [
    'import { task } from "flowscope"; const accept = (x: unknown) => x; accept(task); // @opentelemetry/api',
    false,
  ],
])("its imports tell whether code makes spans: %s", async (text, traces) => {
  const home = workspace({ "c.ts": text });
  const compiler = new Compiler(home.path("out"));
  await compiler.compile(home.path("c.ts"));
  expect(compiler.traces).toBe(traces);
});

test("a compiled module's libraries are those that it is sure to import, also through other files", async () => {
  const home = workspace({
    "graph.ts": 'export { START } from "@langchain/langgraph"; export * from "./tasks.ts";',
    "tasks.ts": 'import { z } from "zod"; export const later = () => [z, import("./graph.ts")];',
  });
  const compiler = new Compiler(home.path("out"));
  const libraries = async (file: string) =>
    librariesOf(fileURLToPath(await compiler.compile(home.path(file)))).map(
      (one) => /zod|langgraph/.exec(one)?.[0],
    );
  expect([await libraries("graph.ts"), await libraries("tasks.ts")]).toEqual([["langgraph", "zod"], ["zod"]]);
});
