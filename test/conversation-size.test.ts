import fs from "node:fs";
import path from "node:path";
import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

const CAMPAIGN = `
import { randomBytes } from "node:crypto";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { campaign } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { z } from "zod";

const model = new FakeListChatModel({ responses: ["Noted."] });
const graph = new StateGraph(MessagesAnnotation)
  .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addEdge("__start__", "model")
  .compile();

export default campaign({
  name: "long",
  settings: z.object({ turns: z.number() }),
  async run({ settings }) {
    for (let turn = 0; turn < settings.turns; turn++) {
      const messages = [{ role: "user", content: turn + " " + randomBytes(1000).toString("hex") }];
      await runGraph(graph, { messages }, undefined, { thread: "chat" });
    }
  },
});
`;

test("a conversation's second half takes no more room than its first, and its prompts are kept whole", async () => {
  const space = workspace({ "campaign.ts": CAMPAIGN });
  const { id } = await space.json("run", "campaign.ts", "--turns", "25");
  const size = () =>
    fs
      .readdirSync(space.runDir(id), { recursive: true, withFileTypes: true })
      .reduce(
        (sum, file) => sum + (file.isFile() ? fs.statSync(path.join(file.parentPath, file.name)).size : 0),
        0,
      );
  const half = size();
  await space.json("resume", id, "--turns", "50");
  expect(size()).toBeLessThan(2.3 * half);
  const spans = (await openRun(id, { workspace: space.dir })).spans();
  const prompt = spans.findLast(({ name }) => name.startsWith("chat"))!.attributes["gen_ai.input.messages"];
  const asked = JSON.parse(prompt as string).filter(({ role }: any) => role === "user");
  expect(asked.map(({ parts }: any) => parseInt(parts[0].content))).toEqual([...Array(50).keys()]);
});
