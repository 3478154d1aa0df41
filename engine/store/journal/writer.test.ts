import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { until, workspace } from "../../../test/workspace.ts";
import { JournalWriter } from "./writer.ts";

const large: any = { t: "end", at: 1, uid: "task.000001", state: "done", value: "x".repeat(100_000) };

function open() {
  const space = workspace();
  const failures: string[] = [];
  const writer = new JournalWriter(space.dir, ({ message }) => failures.push(message));
  onTestFinished(() => {
    vi.restoreAllMocks();
    writer.close();
  });
  return { space, writer, failures };
}

test("a sync puts a large value on the disk before the line that names it", () => {
  const { space, writer } = open();
  const sizes: number[] = [];
  vi.spyOn(fs, "fdatasyncSync").mockImplementation(
    (descriptor) => void sizes.push(fs.fstatSync(descriptor).size),
  );
  writer.append(large);
  writer.sync();
  expect(sizes).toEqual([100_002, fs.statSync(space.path("journal.jsonl")).size]);
});

test("it syncs by itself, and a sync that fails stops the journal with the cause", async () => {
  const { writer, failures } = open();
  vi.spyOn(fs.promises, "open").mockRejectedValue(new Error("EIO: i/o error"));
  writer.append(large);
  expect(await until(() => failures[0])).toContain("could not be written (EIO");
  expect(writer.flush()).toBe(false);
});
