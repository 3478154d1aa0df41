import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { now } from "../../../system/clock.ts";
import { Fence } from "../../../system/fence.ts";
import type { Executor, Job, JobListener, Runner, RunningJob } from "../../../flow/backend.ts";
import { messageOf } from "../../../flow/errors.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import { canonical } from "../../../values/hash.ts";
import { taskFolders } from "../../local-options.ts";
import { AttemptFiles, attemptsFolder, listAttemptFiles, type Seat } from "./attempt-files.ts";
import { BatchJob, type Desk } from "./slurm-job.ts";
import { Batch, batchFolder } from "../client/submission.ts";
import type { Cluster } from "../client/client.ts";
import { markHome, takeStock } from "./left-jobs.ts";
import { nodeScript, nodeWords } from "../client/node-script.ts";
import { requestArgs, type JobsOptions } from "../client/options.ts";
import { Poller, type Listing, type Watcher } from "../client/poller.ts";

/** Slurm's default MaxArraySize allows this many. */
const MAX_ARRAY = 1000;
/** Tasks that come this close together are one burst. */
const GATHER_MS = 50;
/** A result's file stays until the journal surely has it, on the disk too. */
const KEEP_MS = 5000;

/** Runs each attempt as a batch job. */
export class Jobs implements Executor, Desk, Watcher {
  readonly local = false;
  readonly keepsTime = true;
  readonly poller: Poller;
  readonly lagMs: number;
  readonly fence: Fence;
  private readonly active = new Set<BatchJob>();
  private readonly batches = new Map<string, Batch>();
  /** By uid, what an earlier process left with Slurm. */
  private readonly left: Map<string, AttemptFiles>;
  private readonly takenOver = new Map<string, Seat>();
  private spent: { files: AttemptFiles; at: number }[] = [];
  private gathered: BatchJob[] = [];
  private gathering = false;
  private lastSubmission = 0;
  private scanTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: JobsOptions,
    private readonly info: RunInfo,
  ) {
    this.poller = Poller.of(info.dir);
    this.fence = Fence.of(info.dir);
    this.lagMs = (options.fileLagSeconds ?? 30) * 1000;
    this.left = takeStock(info.dir);
  }

  inherited(job: Job): number | undefined {
    const left = this.left.get(job.uid);
    this.left.delete(job.uid);
    // A lower execution is one whose end the journal has already.
    if (!left || left.execution < job.execution - 1) return undefined;
    const order = left.read("withdrawn") ? undefined : left.read("order");
    // The journal may never have heard of that execution, and two jobs must not share its files.
    if (!order || identity(order.job) !== identity(job)) return left.execution + 1;
    this.takenOver.set(job.uid, order.seat);
    return left.execution;
  }

  run(job: Job, listener: JobListener): RunningJob {
    const files = new AttemptFiles(this.info.dir, `${job.uid}.${job.execution}`);
    const running = new BatchJob(job, files, listener, this);
    const seat = this.takenOver.get(job.uid);
    this.active.add(running);
    if (seat) {
      this.takenOver.delete(job.uid);
      running.seated(this.batch(seat.batch), seat.index);
      running.submitted();
      this.follow();
    } else {
      this.submit(running);
    }
    return running;
  }

  prepare(): void {}

  resident(): Runner {
    throw new Error("Batch jobs host no agents.");
  }

  async close(): Promise<void> {
    clearTimeout(this.scanTimer);
    this.poller.unwatch(this);
    if (this.fence.replaced) return;
    for (const { files } of this.spent.splice(0)) files.remove();
  }

  batch(name: string): Batch {
    const batch = this.batches.get(name) ?? Batch.read(batchFolder(this.info.dir, name));
    this.batches.set(name, batch);
    return batch;
  }

  hurry(): void {
    this.poller.hurry(this.active.size);
  }

  submit(job: BatchJob): void {
    this.gathered.push(job);
    if (this.gathering) return;
    this.gathering = true;
    // The more jobs Slurm has of us already, the longer new ones can wait to share an array.
    const pause = Math.min(GATHER_MS * (this.active.size - 1), 5000);
    this.submitAfter(Math.max(GATHER_MS, this.lastSubmission + pause - now()), now());
  }

  ended(job: BatchJob, succeeded: boolean): void {
    this.active.delete(job);
    if (succeeded) this.spent.push({ files: job.files, at: now() });
    else if (!this.fence.replaced) job.files.remove();
    if (this.active.size === 0) this.poller.unwatch(this);
  }

  clusters(): Cluster[] {
    return [...this.active].flatMap(({ seat }) => (seat ? [seat.batch.cluster] : []));
  }

  heard(listing: Listing): void {
    // After the listing, so that a job which it calls ended has had its chance to show a result.
    if (!this.scan()) return;
    for (const job of this.active) job.heard(listing);
  }

  unheard(cluster: Cluster, problem: string): void {
    for (const job of this.active) if (job.seat && job.seat.batch.cluster === cluster) job.unheard(problem);
  }

  private submitAfter(ms: number, since: number): void {
    const count = this.gathered.length;
    setTimeout(() => {
      if (this.gathered.length > count && now() - since < 1000) this.submitAfter(GATHER_MS, since);
      else void this.submitGathered();
    }, ms);
  }

  private async submitGathered(): Promise<void> {
    // The journal writes once a turn, and must name a task before Slurm has its job.
    await nextTurn();
    const byRequest = new Map<string, BatchJob[]>();
    for (const job of this.gathered.splice(0)) {
      const request = JSON.stringify(requestArgs(this.options, job.job.resources));
      if (!byRequest.get(request)?.push(job)) byRequest.set(request, [job]);
    }
    for (const [request, jobs] of byRequest) {
      while (jobs.length > 0) {
        const wanted = jobs.splice(0, MAX_ARRAY).filter((job) => !job.over && !job.seat);
        if (wanted.length > 0) await this.submitArray(wanted, JSON.parse(request) as string[]);
      }
    }
    this.lastSubmission = now();
    this.gathering = false;
    for (const job of this.gathered.splice(0)) this.submit(job);
  }

  private async submitArray(jobs: BatchJob[], args: string[]): Promise<void> {
    const { info: run, options } = this;
    try {
      if (this.fence.replaced) throw this.fence.error();
      markHome(run.dir);
      const batch = Batch.create(
        run.dir,
        jobs.map(({ files }) => files.name),
        args,
      );
      const workDir = taskFolders(run, options);
      this.batches.set(batch.name, batch);
      for (const [index, job] of jobs.entries()) {
        const seat = { batch: batch.name, index };
        job.files.write("order", { run, workDir, job: { ...job.job, local: undefined }, seat });
        job.seated(batch, index);
      }
      const words = [...nodeWords(options, "slurm-job"), run.dir, batch.name, String(this.lagMs)];
      const said = await batch.submit(args, nodeScript(options), words, this.poller.reached);
      this.poller.reached ||= batch.id !== undefined;
      for (const job of jobs) {
        job.unanswered = said;
        job.submitted();
      }
      this.follow();
    } catch (error) {
      for (const job of jobs) job.refused(messageOf(error));
    }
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
      while (now() - (this.spent[0]?.at ?? Infinity) > KEEP_MS) this.spent.shift()?.files.remove();
    } catch {
      return false;
    }
    for (const job of this.active) job.look(listed);
    return true;
  }
}

function identity({ name, attempt, args, arrivals }: Job): string {
  return canonical([name, attempt, args, arrivals]);
}
