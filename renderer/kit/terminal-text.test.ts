import { expect, test } from "vitest";
import { terminalText } from "./terminal-text.ts";

test("a progress bar shows its last state, and colours leave no trace", () => {
  expect(terminalText("\x1b[31m10%\r99%\x1b[0m\r\ndone\n")).toBe("99%\ndone");
});
