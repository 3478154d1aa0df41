import { expect, test } from "vitest";
import { conversationOf } from "./conversation.ts";

const lines = (input: any) =>
  conversationOf({ "gen_ai.input.messages": input }).utterances.flatMap(({ role, parts }) =>
    parts.map(({ label, text }) => [role, label, text]),
  );

test("tool calls and their results are labelled", () => {
  const messages = [
    { role: "assistant", parts: [{ type: "tool_call", name: "simulate", arguments: 2 }] },
    { role: "tool", parts: [{ type: "tool_call_response", response: "4" }] },
  ];
  const expected = [
    ["assistant", "calls simulate", "2"],
    ["tool", "result", "4"],
  ];
  expect([lines(messages), lines(JSON.stringify(messages))]).toEqual([expected, expected]);
});

test("messages in other shapes are shown, and never dropped", () => {
  expect(lines([{ role: "system", content: "Be brief." }])).toEqual([["system", null, "Be brief."]]);
  expect(lines('[{"role": "user", "par')).toEqual([["user", null, '[{"role": "user", "par']]);
  const deep = "[".repeat(20_000) + "]".repeat(20_000);
  expect(lines(deep)).toEqual([["user", null, deep]]);
  expect(lines({ prompt: 1 })).toEqual([["user", null, '{\n  "prompt": 1\n}']]);
  expect(lines([null, 3])).toEqual([
    ["user", null, "null"],
    ["user", null, "3"],
  ]);
});
