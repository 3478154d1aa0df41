import { ChatOpenAI } from "@langchain/openai";
import { expect, test } from "vitest";
import { loopback } from "../../test/loopback.ts";
import { answerAttributes } from "./langchain-messages.ts";

test.each([
  ["with its last piece", [undefined, 2]],
  ["so far with every piece", [1, 2]],
])("a stream that has its usage %s is counted once", async (_name, counts) => {
  const server = await loopback((_request, response) => {
    for (const count of counts) {
      const usage = count && { prompt_tokens: 100, completion_tokens: count, total_tokens: 100 + count };
      const choices = [{ index: 0, delta: { role: "assistant", content: "a" } }];
      response.write(`data: ${JSON.stringify({ id: "1", choices, usage })}\n\n`);
    }
    response.end("data: [DONE]\n\n");
  });
  let attributes;
  const callbacks = [{ handleLLMEnd: (result) => (attributes = answerAttributes(result)) }];
  const model = new ChatOpenAI({ model: "m", apiKey: "none", configuration: { baseURL: server.url } });
  await (await model.stream("Hello", { callbacks })).pipeTo(new WritableStream());
  await expect
    .poll(() => attributes)
    .toMatchObject({ "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 2 });
});
