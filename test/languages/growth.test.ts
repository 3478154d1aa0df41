import fs from "node:fs";
import { expect, test } from "vitest";
import { inBothLanguages } from "./trial.ts";

inBothLanguages("a campaign", (trial) => {
  test("names a missing file and its task, and once that has run again goes on from its agent's patched state", async () => {
    const { space, run, records } = trial("growth", "fails");
    const { id } = await run();
    const states = records(id, "end").map(({ agentState = null }) => JSON.stringify(agentState).length);
    expect(Math.max(...states)).toBeLessThan(4000);
    space.delete("fails");
    fs.rmSync(`${space.runDir(id)}/files`, { recursive: true });

    const { error } = await space.json("resume", id);
    expect(error.message).toMatch(
      /^The file mesh\.txt, which the task write \(task\.000001\) gave, is missing/,
    );
    expect(error.message).toContain(`flowscope resume ${id} --rerun task.000001`);
    const { result } = await space.json("resume", id, "--rerun", "task.000001");
    expect(result).toEqual({ text: "mesh", visits: Array.from({ length: 40 }, (_, i) => (i < 20 ? 2 : 0)) });
    expect(space.lines("log")).toEqual(["write", "write"]);
  });
});
