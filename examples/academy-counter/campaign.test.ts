import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { example, workspace } from "../../test/workspace.ts";

test("a block reads 0, tasks on a thread and in a process add 1 and 2, and a block reads 3", async () => {
  const space = workspace();
  const { id, result } = await space.json("run", example("academy-counter"));
  expect(result).toEqual({ before: 0, after: 3 });
  const rows = (await openRun(id, { workspace: space.dir })).components();
  expect(rows.map(({ kind, history }) => `${kind} ${history[0]!.worker?.split(" ")[0] ?? "here"}`)).toEqual([
    "service thread",
    "block here",
    "task thread",
    "task process",
    "block here",
  ]);
});
