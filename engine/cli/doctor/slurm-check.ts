// One task as one batch job, in a run like any other, so that what fails here is what would fail a campaign.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listQueue } from "../../backends/slurm/client/client.ts";
import { messageOf } from "../../flow/errors.ts";
import { cancelRun } from "../../running/cancel.ts";
import { launchRuns } from "../../running/launch.ts";
import { loadRunRow } from "../../running/read-run.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import { makeTrialFolder } from "./file-checks.ts";
import { failed, ok, type Finding } from "./finding.ts";

export interface SlurmFlags {
  partition?: string;
  account?: string;
  qos?: string;
  setup?: string[];
  /** In seconds. */
  wait: number;
}

function campaignText({ partition, account, qos, setup }: SlurmFlags): string {
  const options = JSON.stringify({ mode: "jobs", timeMinutes: 1, cpus: 1, partition, account, qos, setup });
  return `
    import { campaign, slurm, task } from "flowscope";
    const report = task({ name: "doctor" }, () => {
      const { SLURM_JOB_ID, SLURMD_NODENAME } = process.env;
      return \`Job \${SLURM_JOB_ID} ran Node \${process.versions.node} on \${SLURMD_NODENAME}\`;
    });
    export default campaign({ name: "doctor", backends: { slurm: slurm(${options}) }, run: () => report() });`;
}

export async function checkSlurm(
  workspace: string,
  flags: SlurmFlags,
  signal: AbortSignal,
): Promise<Finding> {
  try {
    // A run would wait for a controller that is down.
    await listQueue(undefined);
  } catch (error) {
    return failed(
      messageOf(error),
      "Use a login node on which `squeue` works. Some sites need `module load slurm` first.",
    );
  }
  let folder: string | undefined;
  try {
    folder = makeTrialFolder(workspace);
    return await runJob(folder, flags, signal);
  } catch (error) {
    signal.throwIfAborted();
    return failed(messageOf(error), "Mend what it names, and any failure above.");
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function runJob(folder: string, flags: SlurmFlags, signal: AbortSignal): Promise<Finding> {
  fs.writeFileSync(path.join(folder, "doctor.mjs"), campaignText(flags));
  const [run] = await launchRuns(folder, "doctor.mjs", [{}], { signal });
  if (!run) throw new Error("The trial run did not start.");
  const late = sleep(flags.wait * 1000, true, { signal, ref: false }).catch(() => true);
  if (await Promise.race([run.ended.then(() => false), late])) {
    const queue = await listQueue(undefined).catch(() => []);
    const job = queue.find(({ name }) => name.startsWith(`flowscope-${run.id}-`));
    await cancelRun(run.dir);
    const left = await run.ended;
    signal.throwIfAborted();
    const state = job
      ? `Job ${job.id} was still ${job.state} (${job.reason})`
      : "Slurm had not taken the job";
    return failed(
      `${state} after ${flags.wait} s. ${left?.message ?? "It has been cancelled."}`,
      "Name a less busy --partition, such as the site's debug one, or give a longer --wait. `sinfo` lists the partitions.",
    );
  }
  const { status, result, error, started, updated } = await loadRunRow(run.dir);
  if (status === "done")
    return ok(
      `${new ValueStore(run.dir).get(result) as string}, and its result came back in ${((updated - started) / 1000).toFixed(1)} s.`,
    );
  return failed(
    error?.message ?? `The trial run ended as ${status}.`,
    "Give the --partition, --account, --qos and --setup lines that your site asks for. The workspace, Flowscope and Node must be at the same paths on the compute nodes.",
  );
}
