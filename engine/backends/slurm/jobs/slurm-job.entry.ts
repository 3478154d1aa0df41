// The entry point of a batch job. It runs one attempt in a worker, which it can time and end, and publishes the outcome.
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { now } from "../../../system/clock.ts";
import { awakeTimeout } from "../../../system/awake-clock.ts";
import { GRACE_MS, type JobResult } from "../../../flow/backend.ts";
import { AbortError, messageOf, TaskFailed, timeoutError } from "../../../flow/errors.ts";
import { describe } from "../../../flow/future.ts";
import type { Spawn } from "../../pool/channel.ts";
import { spawnProcess } from "../../pool/process-channel.ts";
import { WorkerLink } from "../../pool/worker-link.ts";
import { pythonWorkerFor, spawnPython } from "../../pool/python-channel.ts";
import type { Order, Start } from "./attempt-contents.ts";
import { AttemptFiles } from "./attempt-files.ts";
import { Submission } from "../client/submission.ts";
import { JobScope } from "./job-scope.ts";

const [runDir = "", submission = "", lagMs = "0"] = process.argv.slice(2);
const index = Number(process.env.SLURM_ARRAY_TASK_ID ?? 0);
const restarts = Number(process.env.SLURM_RESTART_COUNT ?? 0);

/** Undefined when the task is not this job's to run. */
function claimOrder(): { files: AttemptFiles; order: Order } | undefined {
  const files = new AttemptFiles(runDir, Submission.read(runDir, submission).members[index] ?? "");
  const order = files.read("order");
  if (!order) throw new Error(`${files.name} has ended already, or its input cannot be seen from this node.`);
  // Slurm may requeue a job in the moment between its result and its exit.
  const wanted = !files.has("withdrawn") && files.claim({ submission, index }) && !files.has("result");
  return wanted ? { files, order } : undefined;
}

/** The run's files may take a while to show on this node. */
async function withinLag<T>(read: () => T): Promise<T> {
  for (const deadline = now() + Number(lagMs); ; await sleep(200)) {
    try {
      return read();
    } catch (error) {
      if (now() < deadline) continue;
      console.error(messageOf(error));
      process.exit(1);
    }
  }
}

function perform(files: AttemptFiles, { run, workDir, job }: Order): void {
  const title = `task ${job.name} (${job.uid})`;
  const scope = new JobScope(run, job.uid, files);
  const spawn: Spawn = (events) =>
    job.code?.runtime === "python"
      ? spawnPython(events, { ...pythonWorkerFor(run, job.code, job.resources), inBatchJob: true })
      : spawnProcess(events, "slurm-worker");
  const link = new WorkerLink(spawn, run, workDir);
  let start: Start | undefined;
  let stopped: TaskFailed | undefined;
  const stop = (error: TaskFailed, reason: Error = error): void => {
    stopped ??= error;
    running.abort(describe(reason));
    awakeTimeout(() => running.kill(), GRACE_MS);
  };
  const finish = async (ended: JobResult): Promise<void> => {
    const [unseen] = ended.thrown ? [] : scope.unseen.values();
    const failure = stopped ? describe(stopped) : unseen;
    const result = failure === undefined ? ended : { at: ended.at, thrown: true, value: failure };
    files.write(result.thrown ? "failure" : "result", { result, start, restarts, notes: scope.notes });
    await link.close();
    process.exit(0);
  };
  const running = link.run(job, {
    scope,
    started() {
      start = { at: now(), node: process.env.SLURMD_NODENAME ?? os.hostname(), restarts };
      files.write("start", start);
      const { timeoutMs } = job;
      if (timeoutMs !== undefined) awakeTimeout(() => stop(timeoutError(title, timeoutMs)), timeoutMs);
    },
    ended: (result) => void finish(result),
  });
  process.on("SIGTERM", () => {
    const message = `The job of the ${title} was stopped by SIGTERM.`;
    stop(new TaskFailed("lost_worker", message), new AbortError(message));
  });
}

const claimed = await withinLag(claimOrder);
if (claimed) perform(claimed.files, claimed.order);
