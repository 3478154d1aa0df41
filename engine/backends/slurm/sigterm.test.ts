import { expect, test } from "vitest";
import { until, workspace } from "../../../test/workspace.ts";
import { isRunning } from "../../flow/fixtures/test-flow.ts";

const CAMPAIGN = `
  import fs from "node:fs";
  import { campaign, command, processes, task, threads } from "flowscope";
  const program = command({ name: "program" }, (pids) => ({ argv: ["sh", "-c", 'echo $$ >> "$0"; exec sleep 600', pids] }));
  const inProcess = task({ name: "in_process", backend: "apart" }, (pids) => {
    fs.appendFileSync(pids, process.pid + "\\n");
    return new Promise((resolve) => setTimeout(resolve, 600_000));
  });
  export default campaign({
    name: "tolerant",
    backends: { here: threads({ workers: 1 }), apart: processes({ workers: 1 }) },
    run: () => Promise.allSettled([program, inProcess].map((start) => start(process.cwd() + "/pids"))),
  });
`;

test("in a batch job, a SIGTERM that reaches the campaign's children first leaves no failure for a resume to replay", async () => {
  const home = workspace({ "campaign.mjs": CAMPAIGN });
  const run = home.start(["run", "campaign.mjs"], { SLURM_JOB_ID: "1" });
  const id = await run.id();
  await until(() => home.lines("pids").length === 2);
  const pids = home.lines("pids").map(Number);
  for (const pid of pids) process.kill(pid, "SIGTERM");
  await until(() => !pids.some(isRunning));
  run.child.kill("SIGTERM");
  await run.ended;
  expect(home.journal(id).filter(({ t }) => /end|finish/.test(t))).toMatchObject([{ status: "interrupted" }]);
});
