import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import { Fence } from "../../../system/fence.ts";
import { awakeSleep, awakeTimeout } from "../../../system/awake-clock.ts";
import type { Placement } from "../../../flow/events.ts";
import { parseDevices } from "../../gpus/devices.ts";
import { Submission } from "../client/submission.ts";
import { clientEnv, clusterArgs, clusterIn, hasEnded, type Cluster } from "../client/client.ts";
import { logTail, slurmsDoing, withStderr } from "../client/endings.ts";
import { requestArgs, type PilotOptions } from "../client/options.ts";
import { Poller, type Listing, type Watcher } from "../client/poller.ts";
import { Refusal } from "../client/refusals.ts";
import { limitReason, SubmitLimit } from "../client/submit-limit.ts";

/** How long a release waits for Slurm to confirm it. The job ends by itself if Slurm never heard. */
const MAX_RELEASE_MS = 20_000;

/** The job only holds the nodes, and lets go when the heartbeat stops: the run's host may itself be gone. */
const HOLD = '#!/bin/bash\nwhile sleep 60 && [ -n "$(find "$1" -mmin -5)" ]; do :; done\n';

/** Renews the heartbeat until its input closes, as it does even after SIGKILL, and then cancels the job. */
const GUARD = `
heartbeat=$1 name=$2; shift 2
while read -rt 30 line || [ $? -gt 128 ]; do
  [ -z "$line" ] || set -- "$line"
  touch -c "$heartbeat"
done
rm -f "$heartbeat"
exec scancel "$@" "--name=$name"`;

export interface Size {
  nodes: number;
  /** On each node. */
  cpus: number;
}

/** Nodes to start steps on. */
export interface Allocation {
  readonly id: string | undefined;
  readonly cluster: Cluster;
  /** Gives why it ended first, if it did. Rejects if Slurm refuses it. */
  granted(): Promise<string | undefined>;
  release(): Promise<void>;
}

/** The job that this process runs in. Its GPUs are known only on one of its nodes, where salloc's shell may not be. */
export function enclosingJob(): (Size & { id: string; gpus: number | undefined }) | undefined {
  const { SLURM_JOB_ID: id, SLURM_JOB_CPUS_PER_NODE: cpus = "1" } = process.env;
  // Such as 8(x2),4
  const groups = [...cpus.matchAll(/(\d+)(?:\(x(\d+)\))?/g)];
  const nodes = groups.reduce((sum, [, , times = "1"]) => sum + Number(times), 0);
  const { SLURMD_NODENAME: node, SLURM_GPUS_ON_NODE: count = 0 } = process.env;
  const gpus = node ? Number(count) || parseDevices(process.env.CUDA_VISIBLE_DEVICES).length : undefined;
  return id ? { id, nodes, gpus, cpus: Math.min(...groups.map(([, count]) => Number(count))) } : undefined;
}

export function borrowed(id: string): Allocation {
  return { id, cluster: undefined, granted: async () => undefined, release: async () => {} };
}

/** An allocation of the run's own, which does not outlive the run's process. */
export class NewAllocation implements Allocation, Watcher {
  private readonly poller: Poller;
  private submission: Submission | undefined;
  private submitting: Promise<unknown> | undefined;
  private endGuard: (() => Promise<unknown>) | undefined;
  private listen: (listing: Listing) => void = () => {};
  private released = false;
  private stopWaiting: (() => void) | undefined;

  constructor(
    private readonly options: PilotOptions,
    private readonly runDir: string,
    private readonly waiting: (placement: Placement) => void,
  ) {
    this.poller = Poller.of(runDir);
  }

  get id(): string | undefined {
    return this.submission?.id;
  }

  get cluster(): Cluster {
    return this.submission?.cluster;
  }

  async granted(): Promise<string | undefined> {
    const submitting = this.submitWhenThereIsRoom();
    this.submitting = submitting;
    const said = await submitting;
    const { submission } = this;
    if (this.released || !submission) return "was given up.";
    this.show("submitted");
    return this.until((listing, resolve) => {
      const row = listing.find(submission.name, undefined);
      if (row && submission.id !== row.id) submission.accepted(row.id);
      if (row?.state === "RUNNING") return resolve(undefined);
      if (row && !hasEnded(row)) return this.show(row.reason === "None" ? "submitted" : row.reason);
      if (submission.id === undefined) return resolve(`was not taken: ${said}`);
      const log = logTail(submission.log(0));
      const how = slurmsDoing(row?.state) ?? "ended before its workers started.";
      const hint = " The workspace must be on a file system that the compute nodes share.";
      resolve(withStderr(row?.state === "FAILED" && log === undefined ? how + hint : how, log));
    });
  }

  async release(): Promise<void> {
    this.released = true;
    this.stopWaiting?.();
    this.poller.unwatch(this);
    await this.submitting?.catch(() => {});
    await this.endGuard?.();
    const { submission } = this;
    if (submission?.id === undefined) return;
    const confirmed = this.until((listing, resolve) => {
      const row = listing.find(submission.name, undefined);
      if (!row || hasEnded(row)) resolve(undefined);
      else if (row.state !== "COMPLETING") this.poller.cancel(submission.cluster, row.id);
    });
    await Promise.race([confirmed, awakeSleep(MAX_RELEASE_MS, { ref: false })]);
    this.poller.unwatch(this);
  }

  clusters(): Cluster[] {
    return [this.cluster];
  }

  heard(listing: Listing): void {
    if (listing.cluster === this.cluster && listing.askedAt >= (this.submission?.settledAt ?? 0))
      this.listen(listing);
  }

  unheard(cluster: Cluster, problem: string): void {
    if (cluster === this.cluster && !this.released) this.show(problem);
  }

  /** Gives what sbatch said. */
  private async submitWhenThereIsRoom(): Promise<string> {
    const args = [...requestArgs(this.options), "--no-requeue"];
    const limit = new SubmitLimit(this.options);
    while (!this.released) {
      try {
        return await this.submit(args);
      } catch (error) {
        if (!(error instanceof Refusal) || error.limit === undefined) throw error;
        await this.endGuard?.();
        this.submission?.remove();
        this.submission = undefined;
        this.show(limitReason(error.limit));
        await this.wait(await limit.refused(error.limit, clusterIn(args)));
      }
    }
    return "";
  }

  private async submit(args: string[]): Promise<string> {
    const fence = Fence.of(this.runDir);
    if (fence.replaced) throw fence.error();
    const submission = Submission.create(this.runDir, ["pilot"], args);
    this.submission = submission;
    const heartbeat = path.join(submission.folder, "heartbeat");
    fs.writeFileSync(heartbeat, "");
    const tell = this.guard(submission, heartbeat);
    const said = await submission.submit(args, HOLD, [heartbeat], this.poller.reached);
    tell(clusterArgs(submission.cluster).join());
    return said;
  }

  /** A release cuts it short. */
  private wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const clear = awakeTimeout(() => resolve(), this.released ? 0 : ms);
      this.stopWaiting = () => {
        clear();
        resolve();
      };
    });
  }

  private until(
    listen: (listing: Listing, resolve: (problem: string | undefined) => void) => void,
  ): Promise<string | undefined> {
    this.poller.watch(this);
    this.poller.hurry();
    return new Promise((resolve) => {
      this.listen = (listing) =>
        listen(listing, (problem) => {
          this.poller.unwatch(this);
          resolve(problem);
        });
    });
  }

  private show(reason: string): void {
    this.waiting({ job: this.id ?? null, node: null, reason, requeues: 0 });
  }

  private guard({ name, cluster }: Submission, heartbeat: string): (line: string) => void {
    // bash takes a socket on its input for a remote login, and would read the user's .bashrc.
    const guard = spawn(
      "bash",
      ["--norc", "-c", GUARD, "flowscope-guard", heartbeat, name, ...clusterArgs(cluster)],
      {
        env: clientEnv(),
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      },
    );
    const exited = once(guard, "exit").catch(() => {});
    guard.unref();
    (guard.stdin as Socket).on("error", () => {}).unref();
    this.endGuard = () => {
      guard.ref();
      guard.stdin.end();
      return exited;
    };
    return (line) => void guard.stdin.write(`${line}\n`);
  }
}
