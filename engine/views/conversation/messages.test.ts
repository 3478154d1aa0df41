import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { encode } from "../../values/encode.ts";
import "../../values/langchain-types.ts";
import { messageOf, replyIn } from "./messages.ts";

const CALL = { id: "c", name: "melt", args: '{\n  "x": 1\n}' };

test.each([
  [new HumanMessage("Hi"), { role: "user", text: "Hi" }],
  [["human", "Hi"], { role: "user", text: "Hi" }],
  [
    { type: "ai", content: "Hi" },
    { role: "assistant", text: "Hi" },
  ],
  [new ToolMessage({ content: "No", tool_call_id: "c", status: "error" }), { answers: "c", failed: true }],
  [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "c", function: { name: "melt", arguments: CALL.args } }],
    },
    { text: "", calls: [CALL] },
  ],
  [
    new AIMessage({
      content: [
        { type: "thinking", thinking: "Hm." },
        { type: "text", text: "So." },
        { type: "image_url", image_url: "data:," },
        { type: "tool_use", id: "c" },
      ],
      tool_calls: [{ id: "c", name: "melt", args: { x: 1 } }],
    }),
    {
      text: "So.",
      calls: [CALL],
      others: [
        { label: "reasoning", text: "Hm." },
        { label: "image", text: "" },
      ],
    },
  ],
])("a message is read in form %#", (message, expected) => {
  expect(messageOf(encode(message))).toMatchObject(expected);
});

test("a reply is what was said after the user's last message, and never an earlier one", () => {
  const messages = [new HumanMessage("One"), new AIMessage("Two")];
  expect(replyIn(encode({ messages }))).toBe("Two");
  expect(replyIn(encode({ messages: [...messages, new HumanMessage("Three")] }))).toBeNull();
  expect(replyIn(encode({ messages: ["a log's line"] }))).toBeNull();
});
