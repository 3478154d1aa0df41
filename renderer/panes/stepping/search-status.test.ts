import { expect, test } from "vitest";
import { searchStatus } from "./search-status.ts";

test("runs are said to be paused at a difference only while one is paused", () => {
  expect(searchStatus("different", ["paused", "done"])).toBe("Paused at a difference.");
  expect(searchStatus("different", ["done", "done"])).toBe("Both ended, and they differ.");
  expect(searchStatus("different", ["running", "paused"])).toBe("");
  expect(searchStatus("ended", ["done", "done"])).toBe("Both ended with no new difference.");
  expect(searchStatus("ended", ["paused", "done"])).toBe("");
});
