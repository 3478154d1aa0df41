import { expect, onTestFinished, test } from "vitest";
import { until, workspace } from "../../test/workspace.ts";
import { Run } from "../client/run.ts";
import { client } from "./fixtures/client.ts";
import { startHost } from "./host.ts";

const ASKS_TWICE = `import { Annotation, StateGraph, interrupt } from "@langchain/langgraph";
export const graph = new StateGraph(Annotation.Root({ said: Annotation }))
  .addNode("ask", () => ({ said: [interrupt("Anneal?"), interrupt("Quench?")] }))
  .addEdge("__start__", "ask")
  .compile();`;

test("an answer from a window that still shows an earlier question is refused", async () => {
  const home = workspace({ "graph.ts": ASKS_TWICE });
  const host = await startHost(home.dir);
  onTestFinished(() => host.close());
  const { rpc } = await client(host.url).connect();
  const [id] = await rpc.start({ file: "graph.ts", runs: [{}], detach: false });
  const askedAfter = async (earlier = 0) => {
    const asked = async () => (await rpc.overview(id)).pause?.since ?? 0;
    await until(async () => (await asked()) > earlier);
    return asked();
  };
  const since = await askedAfter();
  await rpc.control(id, { type: "answer", answer: "yes", since });
  const second = await askedAfter(since);
  await expect(rpc.control(id, { type: "answer", answer: "yes", since })).rejects.toMatchObject({
    message: expect.stringContaining("your answer was not used"),
  });
  await rpc.control(id, { type: "answer", answer: "no", since: second });
  expect(await new Run(home.runDir(id)).result()).toEqual({ said: ["yes", "no"] });
});
