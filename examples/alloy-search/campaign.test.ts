import fs from "node:fs";
import { openRun } from "flowscope";
import { expect, test } from "vitest";
import { describeOnSlurm } from "../../engine/backends/slurm/fixtures/cluster.ts";
import { modelServer, type Reply } from "../../test/model-server.ts";
import { describeWithPython, testPython } from "../../test/python/interpreter.ts";
import { soakOnly, soakTest } from "../../test/soak-only.ts";
import { example, until, workspace, type Workspace } from "../../test/workspace.ts";

const RUN = ["run", example("alloy-search", "campaign.py"), "--python", testPython];
/** The start of the table of seed 0, with batches of two. */
const TABLE = [
  "formula,Cu,Ni,Ag,Au,formation_mev_per_atom,lattice_angstrom",
  "Cu2Ni18Ag12,0.0625,0.5625,0.375,0.0,138.25,3.7368",
  "Cu8Ag14Au10,0.25,0.0,0.4375,0.3125,7.66,3.9426",
];

function read(space: Workspace, id: string, { hash, name }) {
  return fs.readFileSync(`${space.runDir(id)}/files/${hash}/${name}`, "utf8");
}

describeWithPython("on this machine", () => {
  test("a killed search goes on with nothing repeated, finds Ag-Au, and leaves its files", async () => {
    const space = workspace();
    const first = space.start([...RUN, "--rounds=3", "--batch-size=2"]);
    const id = await first.id();
    const ended = () => space.journal(id).flatMap(({ t, uid }) => (t === "end" ? uid : []));
    await until(() => ended().includes("task.000007"));
    first.child.kill("SIGKILL");
    expect((await first.ended).stderr).toContain("the planner is rule-based");
    const [finished, length] = [ended(), space.journal(id).length];

    const { result, changes } = await space.json("resume", id);
    const later = space.journal(id).slice(length);
    expect(later.filter(({ t, uid }) => t === "start" && finished.includes(uid))).toEqual([]);
    expect([changes, result.planners]).toEqual([undefined, ["rule-based: no model is configured"]]);
    expect(result.best).toMatch(/^Ag\d+Au\d+$/);
    expect(result.best_mev_per_atom).toBeLessThan(-10);
    const table = read(space, id, result.table).trim().split("\n");
    expect([table.slice(0, 3), table.length, result.structures.length]).toEqual([TABLE, 7, 6]);
    expect(read(space, id, result.structures[0])).toMatch(/^32\nLattice=.* energy=/);
    expect((await space.flowscope("show", id)).stdout).toContain(`${space.runDir(id)}/files/HASH/NAME`);
    expect(read(space, id, result.plot).slice(1, 4)).toBe("PNG");
    const curve = (await openRun(id, { workspace: space.dir })).metrics();
    expect(curve.map(({ step }) => step)).toEqual([2, 4, 6]);
    expect(curve.at(-1).value).toBe(result.best_mev_per_atom);
  });

  soakTest("the notebook finds what its stored outputs show, and starts no run twice", async () => {
    const space = workspace();
    const filter = (file: string) => !file.endsWith(".flowscope");
    fs.cpSync(example("alloy-search", "."), space.dir, { recursive: true, filter });
    const stored = fs.readFileSync(space.path("analysis.ipynb"), "utf8");
    const best = /Ag\d+Au\d+: .* by greedy with seed 0/.exec(stored)![0];
    const fewer = stored
      .replace("SEEDS = [0, 1, 2]", "SEEDS = [0]")
      .replace(/POLICIES = \[.*\]/, "POLICIES = ['greedy']");
    space.write("analysis.ipynb", fewer);
    for (let time = 0; time < 2; time++) {
      const { code, stdout } = await space.start(["notebook", "analysis.ipynb"], {
        FLOWSCOPE_PYTHON: testPython,
      }).ended;
      expect([code, stdout]).toEqual([0, expect.stringContaining(best)]);
    }
    expect(await space.json("runs")).toHaveLength(2);
  });

  test("a model is told why it was rejected, and the rules plan when it keeps failing", async () => {
    const propose = (...formulas: string[]): Reply => ({
      call: { name: "Proposal", arguments: JSON.stringify({ formulas }) },
    });
    const script = [
      [propose("Fe16Au16"), propose("Ag16Au16")],
      [propose("Ag16Au16"), { text: "Try gold." }, propose("Ag2Au30", "Ag4Au28")],
    ].flat();
    const server = await modelServer(() => script.shift());
    const space = workspace();
    const flags = ["--rounds=2", "--batch-size=1", "--policy=greedy", "--workers=1", "--json"];
    const model = ["--model=openai:scripted", `--base-url=${server.url}/v1`];
    const { stdout } = await space.start([...RUN, ...flags, ...model], { OPENAI_API_KEY: "unused" }).ended;
    const { id, result, error } = JSON.parse(stdout);
    expect(error).toBeNull();
    expect(result.planners).toEqual([
      "openai:scripted",
      "rule-based: no proposal of openai:scripted was accepted",
    ]);
    expect(result.structures.map(({ name }) => name)).toEqual(["Ag16Au16.extxyz", expect.any(String)]);
    expect(server.requests[1].body.toString()).toContain("Not allowed: Fe16Au16.");
    const decisions = (await openRun(id, { workspace: space.dir })).decisions();
    expect(decisions.map(({ attempts }) => attempts.map(({ rejectedBy }) => rejectedBy))).toEqual([
      ["on_grid", null],
      ["untried", "schema", "fills_batch"],
    ]);
  });
});

describeOnSlurm("on Slurm", () => {
  test.sequential.skipIf(!testPython).each(["jobs", ...soakOnly("pilot")])(
    "%s gives the same table",
    async (on) => {
      const space = workspace();
      const { id, result, error } = await space.json(...RUN, "--rounds=1", "--batch-size=2", "--on", on);
      expect(error).toBeNull();
      expect(space.journal(id).find(({ t }) => t === "begin").backends[0]).toMatchObject({ kind: "slurm" });
      expect(read(space, id, result.table).trim().split("\n")).toEqual(TABLE);
      expect(read(space, id, result.structures[1])).toMatch(/^32\n/);
    },
  );
});
