import { expect, test } from "vitest";
import { lineageOf } from "../../engine/views/panes/lineage.ts";
import { traced } from "../../engine/views/timeline/fixtures/traced.ts";
import { until } from "../workspace.ts";
import { inBothLanguages } from "./trial.ts";

inBothLanguages("a run's record", (trial) => {
  test("has a task that keeps the campaign's thread busy, and the decision behind each task through a resume", async () => {
    const { space, start, open } = trial("plans", "hold");
    const running = start();
    const id = await running.id();
    const run = await open(id);
    await until(() => run.metrics().length > 0);
    expect(run.components().at(-1)).toMatchObject({ name: "busy", state: "running" });
    running.child.kill("SIGKILL");
    await until(() => run.status() === "interrupted");

    const decisions = () => {
      const data: any = traced(space.journal(id).slice(1));
      const simulations = run.components().filter(({ name }) => name === "simulate");
      return Object.fromEntries(
        simulations.map(({ uid, args }) => {
          const { decision } = lineageOf(data, uid);
          return [args[0], decision && `${decision.relation} ${decision.name}`];
        }),
      );
    };
    const due = {
      Cu: "follows Cu",
      Al: "follows Al",
      Ni: null,
      "after a block": "follows inner",
      "for a proposal": "inside asking",
      "for a fallback": "inside asking",
      given: "follows first",
      "not given": "guess second",
    };
    expect(decisions()).toMatchObject(due);
    space.delete("hold");
    expect((await space.json("resume", id)).status).toBe("done");
    expect(decisions()).toMatchObject(due);
  });
});
