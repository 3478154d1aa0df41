import { expect, test } from "vitest";
import { workspace } from "../../test/workspace.ts";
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
