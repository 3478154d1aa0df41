/**
 * What both Slurm modes share: Slurm's commands, the record of each submission, and the one poller of a run.
 * No argument passes through a shell, and a command that fails says nothing of any job.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { awakeTimeout } from "../../../system/awake-clock.ts";
import { describeExit, startGuarded } from "../../os/process-group.ts";

/** A command that has hung for this long is ended, and counts as an outage. */
const MAX_COMMAND_MS = 180_000;

/** Undefined is the default cluster. */
export type Cluster = string | undefined;

export interface QueueRow {
  /** `4121`, or `4121_7` for an element of an array. */
  id: string;
  state: string;
  restarts: number;
  node: string | null;
  name: string;
  reason: string;
}

const ENDED = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|PREEMPTED)$/;

export function hasEnded({ state }: QueueRow): boolean {
  return ENDED.test(state);
}

/** The cluster that sbatch's arguments name. */
export function clusterIn(args: string[]): Cluster {
  return args.flatMap((arg) => /^--clusters?=(.+)/.exec(arg)?.[1] ?? []).at(-1);
}

export function clusterArgs(cluster: Cluster): string[] {
  return cluster === undefined ? [] : [`--clusters=${cluster}`];
}

/**
 * Inside a job, Slurm's commands take that job's sizes and bindings as their defaults.
 * A user's own defaults for squeue and scancel would hide or spare jobs.
 */
export function clientEnv(): NodeJS.ProcessEnv {
  const inJob = process.env.SLURM_JOB_ID !== undefined;
  const unwanted = (name: string): boolean =>
    /^(SQUEUE|SCANCEL)_/.test(name) || (inJob && /^(SLURM_(?!CONF|CLUSTERS$|JWT$)|SRUN_)/.test(name));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted(name)));
}

export function notFound(tool: string): string {
  return `${tool} was not found on PATH. Start the campaign on a host that has Slurm's commands, such as a login node.`;
}

/**
 * Gives what the command printed. It dies with this thread, so that no submission arrives long after a crash.
 * It is also ended, and fails with its stderr, once that matches `giveUpAt`.
 */
export async function callSlurm(tool: string, args: string[], giveUpAt?: RegExp): Promise<string> {
  const { child, killGroup } = startGuarded(clientEnv(), (options) =>
    spawn(tool, args, { ...options, stdio: ["ignore", "pipe", "pipe"] }),
  );
  if (child.pid === undefined) {
    const [cause] = (await once(child, "error")) as [NodeJS.ErrnoException];
    throw cause.code === "ENOENT" ? new Error(notFound(tool)) : cause;
  }
  const clearTimer = awakeTimeout(killGroup, MAX_COMMAND_MS);
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (more: string) => {
    stderr += more;
    if (giveUpAt?.test(stderr)) killGroup();
  });
  const [stdout] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearTimer();
  killGroup();
  if (child.exitCode === 0) return stdout;
  const ending = `${tool} ${describeExit(child.exitCode, child.signalCode)}.`;
  const cutShort = child.signalCode && !giveUpAt?.test(stderr);
  throw new Error(cutShort ? ending : stderr.trim() || stdout.trim() || ending);
}

/** Sites put banners around the answer, and their wrappers sometimes drop `--parsable`. */
export function parseSubmission(stdout: string): { id: string; cluster: Cluster } | undefined {
  const answers = stdout.matchAll(/^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?\s*$/gm);
  const [, id, cluster] = [...answers].at(-1) ?? [];
  return id === undefined ? undefined : { id, cluster };
}

/** The user's jobs, with those that ended a short while ago. Asking by id would fail once one is forgotten. */
export async function listQueue(cluster: Cluster): Promise<QueueRow[]> {
  const stdout = await callSlurm("squeue", [
    ...clusterArgs(cluster),
    "--me",
    "--all",
    "--array",
    "--noheader",
    "--states=all",
    "--Format=JobArrayID:|,State:|,RestartCnt:|,NodeList:|,Name:|,Reason:",
  ]);
  return [...stdout.matchAll(/^(\d[^|\n]*)\|(\w+)\|(\d+)\|([^|\n]*)\|([^|\n]*)\|(.*)$/gm)].map(
    ([, id = "", state = "", restarts, node, name = "", reason = ""]) => ({
      id,
      state,
      restarts: Number(restarts),
      node: node || null,
      name,
      reason: reason.trim(),
    }),
  );
}

export async function cancelJobs(cluster: Cluster, ids: Iterable<string>): Promise<void> {
  // scancel sends the controller one request for each word, so an array's elements go in one.
  const elements = new Map<string, string[]>();
  for (const id of ids) {
    const [job = "", ...index] = id.split("_");
    elements.set(job, [...(elements.get(job) ?? []), ...index]);
  }
  const words = [...elements].map(([job, indexes]) =>
    indexes.length > 0 ? `${job}_[${indexes.join()}]` : job,
  );
  await callSlurm("scancel", [...clusterArgs(cluster), "--quiet", ...words]);
}
