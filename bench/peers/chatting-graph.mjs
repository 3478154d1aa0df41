import assert from "node:assert";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";

const STEPS = 1000;

export const chattingGraph = () =>
  new StateGraph(MessagesAnnotation)
    .addNode("reply", ({ messages }) => ({
      messages: [new AIMessage(`${messages.length} `.padEnd(200, "x"))],
    }))
    .addEdge(START, "reply")
    .addConditionalEdges("reply", ({ messages }) => (messages.length > STEPS ? END : "reply"), ["reply", END])
    .compile();

export async function timeChat(invoke) {
  const start = performance.now();
  const { messages } = await invoke({ messages: [new HumanMessage("Go.")] }, { recursionLimit: STEPS + 10 });
  assert.equal(messages.length, STEPS + 1);
  return { seconds: (performance.now() - start) / 1000 };
}
