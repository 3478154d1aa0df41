import { expect, test } from "vitest";
import { describeIf, describeOnSlurm } from "../../engine/backends/slurm/fixtures/cluster.ts";
import { missingForLammps } from "../../scripts/cluster-tools.mjs";
import { IN_SOAK } from "../../test/soak-only.ts";
import { example, workspace, Workspace } from "../../test/workspace.ts";

const CAMPAIGN = example("copper-lattice");

function findsCopper(backend: string, kind: string) {
  test("finds the lattice constant and the energy", async ({ onTestFinished }) => {
    const home = new Workspace();
    onTestFinished(() => home.remove());
    const { id, result, error } = await home.json("run", CAMPAIGN, "--backend", backend);
    expect(error).toBeNull();
    expect(Math.abs(result.lattice_constant - 3.615)).toBeLessThan(0.001);
    expect(result.energy_per_atom).toBeCloseTo(-3.54, 4);
    expect(home.journal(id).find(({ t }) => t === "begin").backends[0]).toMatchObject({ kind });
  });
}

describeIf(missingForLammps(), "the copper campaign on this machine", () => {
  findsCopper("local", "threads");

  test("a range with no minimum in it gives no answer", async ({ onTestFinished }) => {
    const home = new Workspace();
    onTestFinished(() => home.remove());
    const { error } = await home.json("run", CAMPAIGN, "--lower=3.7", "--points=3", "--tolerance=0.05");
    expect(error.message).toContain("no minimum between 3.7 and 4 Å");
  });
});

if (IN_SOAK)
  describeOnSlurm("the copper campaign on Slurm", () => findsCopper("slurm", "slurm"), missingForLammps());

test("with no lmp it says how to install it", async () => {
  const home = workspace({ "copper.eam": "" });
  const { code, stderr } = await home.start(["run", CAMPAIGN, "--potential=copper.eam"], { PATH: home.dir })
    .ended;
  expect(stderr).toMatch(/LAMMPS \(lmp\) was not found.*apt-get install lammps/);
  expect(code).toBe(1);
});
