import { expect, test } from "vitest";
import { readShellState, withRecent } from "./shell-state.ts";

test("a file that holds no state gives a first launch", () => {
  expect(readShellState(import.meta.filename)).toEqual({ recent: [], bounds: null, maximized: false });
});

test("recent workspaces are the latest ten, each once", () => {
  const opened = "a b c d e f g h i j k c".split(" ");
  expect(opened.reduce(withRecent, readShellState("")).recent.join(" ")).toBe("c k j i h g f e d b");
});
