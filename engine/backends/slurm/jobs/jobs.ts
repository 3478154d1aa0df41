/**
 * `slurm({ mode: "jobs" })`: each attempt is a batch job, which talks to the run through files in its folder.
 *
 * A job is on record before sbatch is called, so a resume finds it wherever the crash came. No task runs twice for
 * lack of an answer: neither an outage of Slurm nor a file that cannot be read counts as the absence of a job.
 */
import fs from "node:fs";
import path from "node:path";
import { now } from "../../../system/clock.ts";
import { Fence } from "../../../system/fence.ts";
import type { AgentWorker, Job, JobListener, RunningJob } from "../../../flow/backend.ts";
import { messageOf } from "../../../flow/errors.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { taskFolders } from "../../local-options.ts";
import { endAtOnce, unloadable } from "../../queue/unstarted.ts";
import { portable } from "../../protocol/messages.ts";
import { withPython } from "../../python/interpreter.ts";
import type { Workers } from "../../queue/slot-executor.ts";
import type { Position } from "./attempt-contents.ts";
import { AttemptFiles, attemptsFolder, listAttemptFiles } from "./attempt-files.ts";
import { SlurmJob, type JobContext, type JobEnding } from "./slurm-job.ts";
import { Submission } from "../client/submission.ts";
import type { Cluster } from "../client/client.ts";
import { attemptsLeft, jobDigest, markHome, type LeftAttempt } from "./left-jobs.ts";
import { nodeScript, nodeWords } from "../client/node-script.ts";
import type { JobsOptions } from "../client/options.ts";
import { Poller, type Listing, type Watcher } from "../client/poller.ts";
import { Refusal } from "../client/refusals.ts";
import { GATHER_MS, Submitter } from "./submitter.ts";

/** A result's file stays until the journal surely has it, on the disk too. */
const KEEP_MS = 5000;

/** Runs each attempt as a batch job. */
export class Jobs implements Workers, JobContext, Watcher {
  readonly keepsTime = true;
  readonly poller: Poller;
  readonly lagMs: number;
  readonly fence: Fence;
  private readonly active = new Set<SlurmJob>();
  private readonly submissionsByName = new Map<string, Submission>();
  /** By uid, what an earlier process left with Slurm. */
  private readonly left: Map<string, LeftAttempt>;
  private readonly takenOver = new Map<string, Position>();
  /** By Python definition, why a job of this start could not load it. */
  private readonly loadErrors = new Map<string, Encoded>();
  /** Those that this start has submitted, and which so have its code. */
  private readonly own = new WeakSet<SlurmJob>();
  private delivered: { files: AttemptFiles; at: number }[] = [];
  private readonly submitter: Submitter;
  private unlisted = false;
  private scanTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: JobsOptions,
    private readonly info: RunInfo,
  ) {
    this.poller = Poller.of(info.dir);
    this.fence = Fence.of(info.dir);
    this.lagMs = (options.fileLagSeconds ?? 30) * 1000;
    this.left = attemptsLeft(info.dir);
    this.submitter = new Submitter(options, {
      count: () => this.active.size,
      submitArray: (jobs, args) => this.submitArray(jobs, args),
    });
  }

  inherited(job: Job): number | undefined {
    const left = this.left.get(job.uid);
    this.left.delete(job.uid);
    // A lower execution is one whose end the journal has already.
    if (!left || left.execution < job.execution - 1) return undefined;
    const { order } = left;
    // The journal may never have heard of that execution, and two jobs must not share its files.
    if (!order || order.digest !== jobDigest(job)) return left.execution + 1;
    this.takenOver.set(job.uid, order.position);
    return left.execution;
  }

  run(job: Job, listener: JobListener): RunningJob {
    const loadError = this.takenOver.has(job.uid) ? undefined : this.loadErrors.get(definitionOf(job));
    if (loadError !== undefined) return endAtOnce(listener, unloadable(loadError));
    const files = new AttemptFiles(this.info.dir, `${job.uid}.${job.execution}`);
    const running = new SlurmJob(job, files, listener, this);
    const position = this.takenOver.get(job.uid);
    this.active.add(running);
    if (position) {
      this.takenOver.delete(job.uid);
      running.assign(this.submission(position.submission), position.index);
      running.submitted();
      this.follow();
    } else {
      this.own.add(running);
      this.submit(running);
    }
    return running;
  }

  prepare(): void {}

  agentWorker(): AgentWorker {
    throw new Error("Batch jobs host no agents.");
  }

  async close(): Promise<void> {
    clearTimeout(this.scanTimer);
    this.submitter.close();
    this.poller.unwatch(this);
    if (this.fence.replaced) return;
    for (const { files } of this.delivered.splice(0)) files.remove();
  }

  submission(name: string): Submission {
    const submission = this.submissionsByName.get(name) ?? Submission.read(this.info.dir, name);
    this.submissionsByName.set(name, submission);
    return submission;
  }

  hurry(): void {
    this.poller.hurry(this.active.size);
  }

  submit(job: SlurmJob): void {
    this.submitter.add(job);
  }

  ended(job: SlurmJob, ending: JobEnding): void {
    this.active.delete(job);
    this.submitter.ended(job);
    if (ending === "succeeded") this.delivered.push({ files: job.files, at: now() });
    else if (ending === "failed" && !this.fence.replaced) job.files.remove();
    if (this.active.size === 0) this.poller.unwatch(this);
  }

  /** The others would each wait in the queue to learn the same. TypeScript has been loaded before it gets here. */
  couldNotLoad(failed: SlurmJob, error: Encoded): void {
    if (failed.job.code?.runtime !== "python" || !this.own.has(failed)) return;
    const definition = definitionOf(failed.job);
    this.loadErrors.set(definition, error);
    for (const job of this.active)
      if (this.own.has(job) && !job.hasStarted && definitionOf(job.job) === definition) job.abort(error);
  }

  clusters(): Cluster[] {
    return [...this.active].flatMap(({ position }) => (position ? [position.submission.cluster] : []));
  }

  heard(listing: Listing): void {
    // After the listing, so that a job which it calls ended has had its chance to show a result.
    if (!this.scan()) return;
    for (const job of this.active) job.heard(listing);
  }

  unheard(cluster: Cluster, problem: string): void {
    for (const job of this.active)
      if (job.position && job.position.submission.cluster === cluster) job.unheard(problem);
  }

  private async submitArray(jobs: SlurmJob[], args: string[]): Promise<void> {
    const { options } = this;
    const run = withPython(this.info, options);
    if (this.fence.replaced) throw this.fence.error();
    markHome(run.dir);
    const members = jobs.map(({ files }) => files.name);
    const submission = Submission.create(run.dir, members, args);
    const workDir = taskFolders(run, options);
    this.submissionsByName.set(submission.name, submission);
    for (const [index, job] of jobs.entries()) {
      const position = { submission: submission.name, index };
      job.files.write("order", { run, workDir, job: portable(job.job), position });
      job.assign(submission, index);
    }
    const words = [...nodeWords(options, "slurm-job"), run.dir, submission.name, String(this.lagMs)];
    let said: string;
    try {
      said = await submission.submit(args, nodeScript(options), words, this.poller.reached);
    } catch (error) {
      if (error instanceof Refusal && !this.fence.replaced) this.takeBack(submission, jobs);
      throw error;
    }
    this.poller.reached ||= submission.id !== undefined;
    for (const job of jobs) {
      job.unanswered = said;
      job.submitted();
    }
    this.follow();
  }

  /** So that a run which stops now does not seem to have left these jobs with Slurm. */
  private takeBack(submission: Submission, jobs: SlurmJob[]): void {
    // An earlier submission may have claimed one meanwhile.
    const own = jobs.filter(({ position }) => position?.submission === submission);
    if (own.filter((job) => job.unassign()).length < jobs.length) return;
    this.submissionsByName.delete(submission.name);
    submission.remove();
  }

  private follow(): void {
    if (this.active.size === 0) return;
    this.poller.watch(this);
    this.scanAfter(GATHER_MS);
  }

  /** Files cost the scheduler nothing, so they are looked at far more often than the queue. */
  private scanAfter(ms: number): void {
    clearTimeout(this.scanTimer);
    this.scanTimer = setTimeout(() => {
      this.scan();
      if (this.active.size > 0) this.scanAfter(Math.min(ms * 1.05, 2000));
    }, ms);
  }

  /** False while the file system is away, which is no more an ending than Slurm's outage is. */
  private scan(): boolean {
    // The files are now the new owner's, to read and to remove.
    if (this.fence.replaced) return false;
    let listed: Set<string>;
    try {
      // An NFS client forgets what it knew of a folder when it changes that folder itself.
      const probe = path.join(attemptsFolder(this.info.dir), ".probe");
      fs.writeFileSync(probe, "");
      fs.rmSync(probe);
    } catch {
      // A full disk can still be read.
    }
    try {
      listed = listAttemptFiles(this.info.dir);
      while (now() - (this.delivered[0]?.at ?? Infinity) > KEEP_MS) this.delivered.shift()?.files.remove();
    } catch (error) {
      if (!this.unlisted) console.warn(`${messageOf(error)} The run waits for that.`);
      this.unlisted = true;
      return false;
    }
    this.unlisted = false;
    for (const job of this.active) job.look(listed);
    return true;
  }
}

function definitionOf({ code }: Job): string {
  return `${code?.module}:${code?.name}`;
}
