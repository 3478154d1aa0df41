// Jobs that the first release submitted, in V8's format, meet the Flowscope of today.
import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import { expect, test } from "vitest";
import { ROOT, until, Workspace } from "../../../test/workspace.ts";
import { describeOnSlurm, standIns, tool } from "./fixtures/cluster.ts";
import { RELEASED_RUN, relocate } from "./fixtures/released-run.ts";

const RESULT = { formula: "NiCu", kelvin: 573, energy: 400 };

/** The stored run, with its job held in the queue by the words that the release gave to sbatch. */
async function leftInQueue({ onTestFinished }: any) {
  const home = new Workspace({ "campaign.ts": fs.readFileSync(`${RELEASED_RUN}/campaign.ts`, "utf8") });
  onTestFinished(() => home.remove());
  fs.cpSync(`${RELEASED_RUN}/runs`, home.path(".flowscope", "runs"), { recursive: true });
  const [id] = fs.readdirSync(`${RELEASED_RUN}/runs`);
  const runDir = home.runDir(id);
  relocate(runDir, home.dir);
  const [name] = fs.readdirSync(`${runDir}/slurm/batches`);
  const folder = `${runDir}/slurm/batches/${name}`;
  const flags = ["--hold", "--nodes=1", "--parsable", `--job-name=${name}`, `--output=${folder}/0.log`];
  const words = [home.dir, process.execPath, path.join(ROOT, "dist", "slurm-job.js"), runDir, name, "30000"];
  const job = await tool("sbatch", ...flags, `${folder}/job.sh`, ...words);
  onTestFinished(() => tool("scancel", job));
  fs.writeFileSync(`${folder}/batch.json`, JSON.stringify({ members: ["task.000002.1"], id: job }));
  const { env, calls } = standIns(home.path("bin"));
  return {
    home,
    id,
    job,
    calls,
    file: (kind: string) => `${runDir}/slurm/attempts/task.000002.1.${kind}`,
    queued: () => tool("squeue", "--noheader", `--name=${name}`, "--format=%T"),
    flowscope: (...args: string[]) => home.start([...args, id], env).ended,
    /** The files that the release's own job wrote for this order. */
    answer: () => fs.cpSync(`${RELEASED_RUN}/answers`, `${runDir}/slurm/attempts`, { recursive: true }),
  };
}

function markAsFormat16(file: string) {
  const bytes = fs.readFileSync(file);
  bytes[1] = 16;
  fs.writeFileSync(file, bytes);
}

/** One at a time, since the stored run gives every test's job the same name. */
const inTurn = { concurrent: false };

describeOnSlurm("an upgrade while a job is in the queue", () => {
  test("a resume follows the pending job, which then starts and delivers", inTurn, async (context) => {
    const lab = await leftInQueue(context);
    const resumed = lab.flowscope("resume", "--json");
    const isHeld = ({ job, reason }: any) => job === lab.job && reason === "JobHeldUser";
    const before = lab.home.journal(lab.id).length;
    await until(() => lab.home.journal(lab.id).slice(before).some(isHeld));
    expect(await lab.queued()).toBe("PENDING");
    await tool("scontrol", "release", lab.job);
    expect(JSON.parse((await resumed).stdout)).toMatchObject({ status: "done", result: RESULT });
    expect(lab.home.lines("executions.txt")).toEqual(["anneal"]);
    expect(lab.calls("sbatch")).toEqual([]);
  });

  test("the job answers as the release's did, for a process of that release", inTurn, async (context) => {
    const lab = await leftInQueue(context);
    await tool("scontrol", "release", lab.job);
    await until(() => fs.existsSync(lab.file("result")));
    const read = (file: string) => v8.deserialize(fs.readFileSync(file));
    const released = (kind: string) => `${RELEASED_RUN}/answers/task.000002.1.${kind}`;
    const point = (file: string) =>
      v8.deserialize(Buffer.from(fs.readFileSync(file, "utf8").replace("flowscope:", ""), "base64"));
    const { result, notes, restarts } = read(released("result"));
    expect(read(lab.file("result"))).toMatchObject({
      result: { thrown: false, value: result.value },
      start: read(lab.file("start")),
      notes,
      restarts,
    });
    expect(point(lab.file("metrics"))).toEqual(point(released("metrics")));
    expect(fs.readFileSync(lab.file("claim"))).toEqual(fs.readFileSync(released("claim")));
  });

  test("a resume takes what the release's job had written", inTurn, async (context) => {
    const lab = await leftInQueue(context);
    await tool("scancel", lab.job);
    lab.answer();
    expect(JSON.parse((await lab.flowscope("resume", "--json")).stdout).result).toEqual(RESULT);
    expect(lab.home.journal(lab.id).filter(({ t }) => t === "metric")).toMatchObject([{ value: 300 }]);
    expect([lab.home.lines("executions.txt"), lab.calls("sbatch")]).toEqual([[], []]);
  });

  test("with files in V8's format 16, a resume names them and cancel works", inTurn, async (context) => {
    const lab = await leftInQueue(context);
    const journal = lab.home.journal(lab.id);
    const refusedFor = async (kind: string) => {
      const { code, stderr } = await lab.flowscope("resume");
      expect(code).not.toBe(0);
      expect(stderr).toContain(`${lab.file(kind)} cannot be read`);
      expect(stderr).toMatch(/format 16.*desktop app.*flowscope cancel/s);
    };
    lab.answer();
    markAsFormat16(lab.file("result"));
    await refusedFor("result");
    fs.rmSync(lab.file("result"));
    markAsFormat16(lab.file("order"));
    await refusedFor("order");
    expect(lab.home.journal(lab.id)).toEqual(journal);
    expect([await lab.queued(), lab.calls("sbatch")]).toEqual(["PENDING", []]);

    expect((await lab.flowscope("cancel")).code).toBe(0);
    expect(await lab.queued()).toBe("");
  });
});
