// A file that cannot be read never passes for one that is absent.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { describeOnSlurm, queueOf, tool } from "./fixtures/cluster.ts";
import { squares } from "./fixtures/squares.ts";
import { soakOnly } from "../../../test/soak-only.ts";

const HELD = { directives: ["--hold"], fileLagSeconds: 0 };

const cutShort = (file: string) => fs.truncateSync(file, fs.statSync(file).size - 3);
const emptied = (file: string) => fs.truncateSync(file);
const fromTheFuture = (file: string) => fs.writeFileSync(file, "flowscope 99\n");
/** Permissions would not stop root, who runs these tests. */
function looped(file: string) {
  fs.rmSync(file, { recursive: true });
  fs.symlinkSync(file, file);
}

async function killedWithJobs(context: any) {
  const lab = squares(context, { count: 2, options: HELD });
  const first = lab.run();
  const id = await first.id();
  await lab.placed(id);
  await first.stop("SIGKILL");
  const folder = path.join(lab.home.runDir(id), "slurm");
  const [submission] = fs.readdirSync(`${folder}/batches`);
  return { lab, id, folder, submission };
}

describeOnSlurm("a run whose Slurm files cannot be read", () => {
  test.for([
    ...soakOnly(["cut short", cutShort, "does not hold one whole message"] as const),
    ["of a later protocol", fromTheFuture, "version 99 of Flowscope's protocol"],
    ["not to be opened", looped, "ELOOP"],
  ] as const)("orders that are %s stop a resume, and not a cancel", async ([, damage, why], context) => {
    const { lab, id, folder } = await killedWithJobs(context);
    for (const file of fs.readdirSync(`${folder}/attempts`))
      if (file.endsWith(".order")) damage(`${folder}/attempts/${file}`);
    const { code, stderr } = await lab.resume().ended;
    expect(code).not.toBe(0);
    for (const part of [`${folder}/attempts/task.00000`, why, `flowscope cancel ${id}`])
      expect(stderr).toContain(part);
    expect([(await queueOf(id)).length, lab.calls("sbatch").length]).toEqual([2, 1]);

    expect((await lab.home.flowscope("cancel", id)).code).toBe(0);
    expect(await queueOf(id)).toEqual([]);
  });

  test("without its home, its submission or its folder, neither goes on, and both do once that is mended", async (context) => {
    const { lab, id, folder, submission } = await killedWithJobs(context);
    const cases = [
      [`${folder}/home`, emptied, "Write into it the real path"],
      [`${folder}/batches/${submission}/batch.json`, cutShort, `scancel --name=${submission}`],
      [`${folder}/attempts`, looped, "Make the folder readable"],
    ] as const;
    for (const [file, damage, fix] of cases) {
      fs.cpSync(file, `${file}.kept`, { recursive: true });
      damage(file);
      for (const start of [() => lab.resume().ended, () => lab.home.flowscope("cancel", id)]) {
        const { code, stderr } = await start();
        expect(code).not.toBe(0);
        for (const part of [`${file} cannot be read`, fix]) expect(stderr).toContain(part);
      }
      fs.unlinkSync(file);
      fs.renameSync(`${file}.kept`, file);
    }
    const jobs = await queueOf(id);
    await tool("scontrol", "release", jobs.map((job) => job.id).join());
    expect((await lab.resume().outcome()).result).toEqual([0, 1]);
    expect(lab.calls("sbatch")).toHaveLength(1);
  });

  test("cancel fails when neither an order nor a submission says which job it is", async (context) => {
    const { lab, id, folder, submission } = await killedWithJobs(context);
    for (const uid of ["task.000001", "task.000002"]) emptied(`${folder}/attempts/${uid}.1.order`);
    fs.rmSync(`${folder}/batches/${submission}/batch.json`);
    const { code, stderr } = await lab.home.flowscope("cancel", id);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/1\.order cannot be read.*scancel/s);
  });

  test("a result that cannot be read fails its task by the file's name, with no retry, and is kept", async (context) => {
    const lab = squares(context, { options: HELD });
    const source = fs.readFileSync(lab.home.path("campaign.mjs"), "utf8");
    lab.home.write("campaign.mjs", source.replace('name: "square"', "$&, retry: { maxAttempts: 2 }"));
    const run = lab.run();
    const id = await run.id();
    const { job } = await lab.placed(id, { reason: "JobHeldUser" });
    const result = path.join(lab.home.runDir(id), "slurm", "attempts", "task.000001.1.result");
    // A job that finds a result ends at once.
    fs.writeFileSync(result, "flowscope 1\n");
    await tool("scontrol", "release", job);
    expect((await run.outcome()).error.message).toContain(`${result} cannot be read`);
    expect([fs.existsSync(result), lab.calls("sbatch").length]).toEqual([true, 1]);
  });

  test("a damaged line of metrics is named, and costs neither the other points nor the result", async (context) => {
    const lab = squares(context, { options: { directives: ["--hold"] } });
    const run = lab.run();
    const id = await run.id();
    const { job } = await lab.placed(id, { reason: "JobHeldUser" });
    const metrics = path.join(lab.home.runDir(id), "slurm", "attempts", "task.000001.1.metrics");
    fs.writeFileSync(metrics, '{"name":"pro\n');
    await tool("scontrol", "release", job);
    expect((await run.outcome()).result).toEqual([0]);
    expect(run.output.stderr).toContain(`${metrics} cannot be read`);
    expect(lab.records(id, "metric")).toMatchObject([{ name: "progress" }]);
  });
});
