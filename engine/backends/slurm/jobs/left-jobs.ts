// The batch jobs that a run has with Slurm while no process follows them.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../flow/errors.ts";
import { Fence } from "../../../system/fence.ts";
import { InputError } from "../../../system/input-error.ts";
import { publish } from "../../../system/publish.ts";
import { canonical, digest } from "../../../values/hash.ts";
import type { PortableJob } from "../../protocol/messages.ts";
import { cancelJobs, hasEnded, listQueue } from "../client/client.ts";
import { readIfPresent, UnreadableFile } from "../client/run-files.ts";
import { Submission } from "../client/submission.ts";
import type { Position } from "./attempt-contents.ts";
import { AttemptFiles, attemptsFolder, listAttemptFiles } from "./attempt-files.ts";

const MAX_POLL_MS = 5000;

const homeFile = (runDir: string): string => path.join(runDir, "slurm", "home");

/** Jobs write to the folder that submitted them, so a copy of a run must neither wait for them nor cancel them. */
function isHome(runDir: string): boolean {
  const parse = (bytes: Buffer): string => {
    if (!/^\/\P{Cc}*\n?$/u.test(bytes.toString())) throw new Error("it does not hold a path");
    return bytes.toString().replace(/\n$/, "");
  };
  const fix =
    "Write into it the real path of the run's folder. If this folder is only a copy, delete the file.";
  const home = readIfPresent(homeFile(runDir), parse, fix);
  return home !== undefined && home === fs.realpathSync(runDir);
}

export function markHome(runDir: string): void {
  if (!isHome(runDir)) publish(homeFile(runDir), fs.realpathSync(runDir));
}

function unfinished(runDir: string): AttemptFiles[] {
  const listed = listAttemptFiles(runDir);
  return AttemptFiles.ordered(runDir, listed).filter((files) => !files.among(listed, "result"));
}

/** The attempts whose jobs have given no result yet, each as `uid.execution`. */
export function jobsLeft(runDir: string): string[] {
  try {
    if (!isHome(runDir)) return [];
  } catch (error) {
    // The jobs may be this folder's, so they are shown. Whoever acts on them is told of the file.
    if (!(error instanceof UnreadableFile)) throw error;
  }
  return unfinished(runDir).map(({ name }) => name);
}

/** For whoever has just stopped the run's process. */
export function jobsLeftNotice(runDir: string): string | undefined {
  const { length } = jobsLeft(runDir);
  if (length === 0) return undefined;
  const [jobs, them] = length === 1 ? ["1 job is", "it"] : [`${length} jobs are`, "them"];
  return `${jobs} left with Slurm. A resume takes ${them} over; to end ${them}: flowscope cancel ${path.basename(runDir)}`;
}

/** An attempt that an earlier process gave to Slurm. */
export interface LeftAttempt {
  execution: number;
  /** Absent when it was withdrawn. */
  order: { digest: string; position: Position } | undefined;
}

/** Equal for jobs of one task that would do the same. */
export function jobDigest({ name, attempt, args, arrivals }: PortableJob): string {
  return digest(canonical([name, attempt, args, arrivals]));
}

/**
 * By uid, the latest attempts. All that a resume will need of them is read here,
 * so that an unreadable file stops it before it has submitted or recorded anything.
 */
export function attemptsLeft(runDir: string): Map<string, LeftAttempt> {
  if (!isHome(runDir)) for (const files of unfinished(runDir)) files.remove();
  const listed = listAttemptFiles(runDir);
  const attempts = AttemptFiles.ordered(runDir, listed).sort((a, b) => a.execution - b.execution);
  const latest = new Map(attempts.map((files) => [files.uid, files]));
  const left = new Map([...latest].map(([uid, files]) => [uid, readAttempt(files, listed)]));
  const submissions = new Set([...left.values()].flatMap(({ order }) => order?.position.submission ?? []));
  for (const name of submissions) Submission.read(runDir, name);
  return left;
}

function readAttempt(files: AttemptFiles, listed: Set<string>): LeftAttempt {
  const { execution } = files;
  const order = files.among(listed, "withdrawn") ? undefined : files.read("order");
  if (!order) return { execution, order: undefined };
  for (const kind of ["result", "failure"] as const) if (files.among(listed, kind)) files.read(kind);
  return { execution, order: { digest: jobDigest(order.job), position: order.position } };
}

/** Resolves once they have stopped. Results that are already there are kept for a resume. */
export async function cancelJobsLeft(runDir: string): Promise<void> {
  try {
    if (!isHome(runDir)) return;
    await cancelSubmissions(submissionsOf(runDir, unfinished(runDir)), Fence.of(runDir));
  } catch (error) {
    throw new InputError(
      `The Slurm jobs of run ${path.basename(runDir)} could not be cancelled: ${messageOf(error)}`,
    );
  }
  for (const files of unfinished(runDir)) files.remove();
}

/** An order names its submission, and each submission its attempts, so an order that cannot be read is not needed. */
function submissionsOf(runDir: string, attempts: AttemptFiles[]): Submission[] {
  const names = new Set<string>();
  const unknown = new Set<string>();
  for (const files of attempts) {
    const name = orderedIn(files);
    if (name === undefined) unknown.add(files.name);
    else names.add(name);
  }
  const named = [...names].map((name) => Submission.read(runDir, name));
  if (unknown.size === 0) return named;
  const all = Submission.names(runDir).map((name) => Submission.read(runDir, name));
  const untraced = [...unknown].find((attempt) => !all.some(({ members }) => members.includes(attempt)));
  if (untraced !== undefined) {
    const folder = path.join(runDir, "slurm");
    throw new Error(
      `${attemptsFolder(runDir)}/${untraced}.order cannot be read, and no batch.json names its job. End the run's jobs with scancel: their names begin with flowscope- and the run's id. Then delete ${folder}.`,
    );
  }
  return [...named, ...all.filter(({ members }) => members.some((member) => unknown.has(member)))];
}

function orderedIn(files: AttemptFiles): string | undefined {
  try {
    return files.read("order")?.position.submission;
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

async function cancelSubmissions(submissions: Submission[], fence: Fence): Promise<void> {
  const names = new Set(submissions.map(({ name }) => name));
  for (const cluster of new Set(submissions.map((submission) => submission.cluster))) {
    for (let pause = 100; ; pause = Math.min(pause * 2, MAX_POLL_MS)) {
      const rows = (await listQueue(cluster)).filter((row) => names.has(row.name) && !hasEnded(row));
      if (fence.replaced) throw fence.error();
      if (rows.length === 0) break;
      const ids = rows.filter(({ state }) => state !== "COMPLETING").map(({ id }) => id.replace(/_.*/, ""));
      if (ids.length > 0) await cancelJobs(cluster, new Set(ids));
      await sleep(pause);
    }
  }
}
