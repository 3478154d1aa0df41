import { expect, test } from "vitest";
import { messageOf } from "./thrown-message.ts";

test("a thrown object is read by its message, or else by what it holds", () => {
  const bare = Object.assign(Object.create(null), { status: 429 });
  const thrown = [new Error("no"), "text", null, { message: "slow down" }, { code: 7, at: [1] }, bare];
  expect(thrown.map(messageOf)).toEqual([
    "no",
    "text",
    "null",
    "slow down",
    "{code: 7, at: [1]}",
    "{status: 429}",
  ]);
});
