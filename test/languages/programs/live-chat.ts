// A chat with a real model, which notes each message in its store.
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";

const configuration = { baseURL: process.env.FLOWSCOPE_TEST_MODEL_URL ?? "http://127.0.0.1:8080/v1" };
const model = new ChatOpenAI({ model: "default", apiKey: "none", maxTokens: 40, configuration });

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("reply", async ({ messages }, { store }) => {
    await store!.put(["heard"], String(messages.length), { text: messages.at(-1)!.text });
    let reply;
    for await (const piece of await model.stream(messages)) reply = reply?.concat(piece) ?? piece;
    return { messages: [reply] };
  })
  .addEdge("__start__", "reply");
