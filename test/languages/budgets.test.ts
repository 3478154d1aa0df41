import { expect, test } from "vitest";
import { until } from "../workspace.ts";
import { inBothLanguages } from "./trial.ts";

inBothLanguages("a run with limits", (trial) => {
  test("pauses once its running work has ended, counts over its starts, and tells each event once", async () => {
    const { space, run, pause, records } = trial("spend");
    const heard = () => space.lines("heard").map((line) => JSON.parse(line));
    space.write("prices.json", JSON.stringify({ small: { input: 1000, output: 1000 } }));
    const { id, status } = await run("--limit", "cost=5");
    expect(status).toBe("paused");
    expect(await space.json("show", id)).toMatchObject({
      waitingFor: "limit",
      limits: { tasks: 1, coreHours: 5, cost: 5 },
      meters: { used: { tasks: 2, tokens: 100, cost: 0.1 } },
    });

    // It comes to the same limit, and this time its process stays.
    await space.flowscope("resume", id, "--detach");
    await pause(id, 2);
    const unpriced = await space.flowscope("resume", id, "--limit", "tasks=none");
    expect([unpriced.code, unpriced.stderr]).toEqual([
      1,
      expect.stringContaining('no price for the model "large"'),
    ]);
    expect(space.lines("ran")).toEqual(["0", "1"]);

    const price = { input: 1000, output: 1000 };
    space.write("prices.json", JSON.stringify({ small: price, large: price }));
    expect((await space.json("resume", id)).questions).toEqual(["Publish <it>?"]);
    expect(await space.json("resume", id, "--answer", "7")).toMatchObject({ status: "done", result: 7 });
    expect(records(id, "begin")).toHaveLength(2);
    expect(records(id, "meters").at(-1).used).toMatchObject({
      tasks: 6,
      tokens: 300,
      cost: expect.closeTo(0.3),
    });
    await until(() => heard().length >= 4);
    expect(heard().map(({ event }) => event)).toEqual(["limit", "limit", "question", "done"]);
    expect(heard()[2].text).toBe(`Run ${id} of spend waits for an answer. It asks: "Publish &lt;it&gt;?"`);
  });
});
