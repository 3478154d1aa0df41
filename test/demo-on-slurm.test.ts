import { expect, test } from "vitest";
import { describeOnSlurm, queueOf } from "../engine/backends/slurm/fixtures/cluster.ts";
import { PUBLISHED } from "./published.ts";
import { DEMO, until, Workspace } from "./workspace.ts";

describeOnSlurm("the demo on Slurm", () => {
  test.for(["slurm", "pilot"])(
    "--compute %s gives the published science",
    async (compute, { onTestFinished }) => {
      const home = new Workspace();
      onTestFinished(() => home.remove());
      const { id, result } = await home.json("run", DEMO, "--compute", compute);
      expect(result).toMatchObject(PUBLISHED);
      const starts = home.journal(id).filter(({ t, worker }) => t === "start" && /^n\d.*job/.test(worker));
      expect(starts).toHaveLength(21);
      await until(async () => (await queueOf(id)).length === 0);
    },
  );
});
