import fs from "node:fs";
import { expect, test } from "vitest";
import { soakOnly } from "../../../test/soak-only.ts";
import { until } from "../../../test/workspace.ts";
import { describeOnSlurm, queueOf, tool } from "./fixtures/cluster.ts";
import { squares } from "./fixtures/squares.ts";

const REASON = "submit limit: QOSMaxSubmitJobPerUserLimit";

/** Such limits need an accounting database, so this stands in for one. The file `limit` holds its size. */
const LIMITED = `
  last=$(grep -oP -- '--array=0-\\K\\d+' <<<"$*")
  have=$(squeue --noheader --array --format=%j | grep -c "^flowscope-$(ls .flowscope/runs)-")
  [ $((have + last + 1)) -gt "$(cat limit)" ] || { real "$@"; exit; }
  echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
  echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)" >&2
  exit 1`;

function limited(context: unknown, limit: number, plan: Parameters<typeof squares>[1]) {
  const lab = squares(context, { ...plan, standIns: { sbatch: LIMITED, ...plan?.standIns } });
  lab.home.write("limit", String(limit));
  return lab;
}

describeOnSlurm(
  "a site's limits",
  () => {
    test("a submit limit is waited for with smaller arrays, through a resume, and uses no attempt", async (context) => {
      const lab = limited(context, 2, { count: 4, hold: true });
      const first = lab.run();
      const id = await first.id();
      await lab.placed(id, { uid: "task.000004", reason: REASON, job: null });
      await lab.running(2);
      await until(() => first.output.stderr.includes("Tasks wait until some of your jobs have ended"));
      const sizes = lab.calls("sbatch").map((call) => Number(/--array=0-(\d+)/.exec(call)?.[1] ?? 0) + 1);
      expect(sizes.slice(0, 4)).toEqual([4, 2, 2, 1]);
      await first.stop("SIGTERM");
      lab.home.write("go");
      expect((await lab.resume().outcome()).result).toEqual([0, 1, 4, 9]);
      expect(lab.ran()).toEqual(["0", "1", "2", "3"]);
      expect(lab.records(id, "start").filter(({ attempt }) => attempt > 1)).toEqual([]);
      expect(lab.records(id, "retry")).toEqual([]);
    });

    test("a pilot waits for room too", async (context) => {
      const lab = limited(context, 0, { options: { mode: "pilot" } });
      const run = lab.run();
      const id = await run.id();
      await lab.placed(id, { reason: REASON, job: null });
      lab.home.write("limit", "1");
      expect((await run.outcome()).result).toEqual([0]);
      expect(fs.readdirSync(`${lab.home.runDir(id)}/slurm/batches`)).toHaveLength(1);
    });

    test.for(["jobs", ...soakOnly("pilot")])(
      "in %s, a limit that no job of the user's can make room under ends the wait",
      async (mode, context) => {
        const options = { mode, submitWaitMinutes: 0.01 };
        const lab = limited(context, 0, { count: 2, options, standIns: { squeue: "true" } });
        const { id, error } = await lab.run().outcome();
        expect(error.message).toMatch(/QOSMaxSubmitJobPerUserLimit has left no room .* submitWaitMinutes/);
        expect(lab.code(id)).toBe("submission");
        expect(fs.readdirSync(`${lab.home.runDir(id)}/slurm/batches`)).toEqual([]);
      },
    );

    test.for(soakOnly("jobs", "pilot"))("in %s, a cancellation ends the wait", async (mode, context) => {
      const lab = limited(context, 0, { count: 2, options: { mode } });
      const run = lab.run();
      const id = await run.id();
      await lab.placed(id, { reason: REASON });
      expect((await run.stop("SIGINT")).stderr).not.toContain("left with Slurm");
      expect((await run.outcome()).status).toBe("cancelled");
    });

    test("arrays shrink to MaxArraySize, and a job that is EXPEDITING waits", async (context) => {
      const standIns = { squeue: `real "$@" | sed 's/|PENDING|/|EXPEDITING|/'` };
      const lab = squares(context, { count: 6, options: { directives: ["--hold"] }, standIns });
      const run = lab.run();
      const id = await run.id();
      await lab.placed(id, { uid: "task.000006", reason: "JobHeldUser" });
      expect((await queueOf(id)).map((job) => job.id.split("_")[1]).sort()).toEqual("0 0 1 1 2 2".split(" "));
      await run.stop("SIGINT");
    });

    // Slurm counts a job until it forgets it, some seconds after its end.
    test.for(soakOnly("MaxJobCount"))("%s is waited for", { concurrent: false }, async (limit, context) => {
      await until(async () => (await tool("squeue", "--noheader", "--states=all")) === "");
      const fill = () => tool("sbatch", "--parsable", "--hold", "--array=0-3", "--wrap=true");
      const others = await Promise.all(Array.from({ length: 7 }, fill));
      const lab = squares(context, { count: 4 });
      const run = lab.run();
      await lab.placed(await run.id(), { reason: `submit limit: ${limit}` });
      await tool("scancel", ...others);
      expect((await run.outcome()).result).toEqual([0, 1, 4, 9]);
      expect(lab.ran()).toEqual(["0", "1", "2", "3"]);
    });
  },
  undefined,
  ["MaxArraySize=4", "MaxJobCount=30", "MinJobAge=5"],
);
