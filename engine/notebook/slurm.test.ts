import { expect, test } from "vitest";
import { describeOnSlurm } from "../backends/slurm/fixtures/cluster.ts";
import { Workspace } from "../../test/workspace.ts";

describeOnSlurm("a notebook on Slurm", () => {
  test("a task from a cell runs as a job, with what it takes from another cell", async ({
    onTestFinished,
  }) => {
    const cells = [
      'import { slurm, task } from "flowscope";\nconst backends = { cluster: slurm({ mode: "jobs" }) };',
      'export const prefix = "job";',
      'export const where = task({ name: "where" }, () => `${prefix} ${process.env.SLURM_JOB_ID}`);',
      "console.log(await where());",
    ];
    const folder = new Workspace({ "a.ts": cells.map((cell) => `// %%\n${cell}\n`).join("") });
    onTestFinished(() => folder.remove());
    expect(await folder.flowscope("notebook", "a.ts")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^job \d+\n/),
    });
  });
});
