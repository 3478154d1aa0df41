import { expect, test } from "vitest";
import { temporaryWorkspace, writeFile } from "../../store/disk/fixtures/journals.ts";
import { outputTail, TAIL_BYTES } from "./output.ts";
import { DiskFiles } from "../../store/journal/disk-files.ts";

test("long output is cut at a line, and says how much is missing", () => {
  const dir = temporaryWorkspace();
  const lines = Array.from({ length: 20_000 }, (_, n) => `énergie ${n}\n`).join("");
  writeFile(dir, "output/task.000001.1.stdout", lines);
  writeFile(dir, "output/task.000001.1.stderr", "diverged");
  const { text, skipped } = outputTail(new DiskFiles(dir), "task.000001", 1, "stdout");
  expect(text).toMatch(/^énergie \d+\n[^]*énergie 19999\n$/);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(TAIL_BYTES);
  expect(skipped + Buffer.byteLength(text)).toBe(Buffer.byteLength(lines));
  expect(outputTail(new DiskFiles(dir), "task.000001", 1, "stderr")).toMatchObject({
    text: "diverged",
    skipped: 0,
  });
  expect(outputTail(new DiskFiles(dir), "task.000001", 2, "stdout").text).toBe("");
});
