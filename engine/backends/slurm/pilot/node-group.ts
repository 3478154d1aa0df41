import { awakeSleep } from "../../../system/awake-clock.ts";
import { GRACE_MS } from "../../../flow/backend.ts";
import type { RunInfo } from "../../../flow/scope.ts";
import { openPools } from "../../local-options.ts";
import type { Pools, Spawners } from "../../pool/pools.ts";
import { PROTOCOL_VERSION } from "../../protocol/messages.ts";
import { NewAllocation, type Allocation, type Size } from "./allocation.ts";
import { clusterArgs } from "../client/client.ts";
import { slurmsDoing, stateInLog, withStderr } from "../client/endings.ts";
import { NodeLink } from "./node-link.ts";
import { nodeScript, nodeWords } from "../client/node-script.ts";
import type { PilotOptions } from "../client/options.ts";
import type { Occupancy } from "./occupancy.ts";
import { TimeLeft } from "./time-left.ts";

/** How long each step of a shutdown waits for nodes that may have failed. */
const MAX_STOP_MS = 10_000;
/** A running job's limit can be changed. */
const ASK_TIME_MS = 60_000;

export interface PilotNode {
  name: string;
  pool: Pools;
  /** Its GPUs. */
  devices: string[];
  /** The CPUs that its tasks and agents have asked for. */
  load: number;
}

/** A pilot's workers in one allocation. When a node's step ends, all of it does. */
export class NodeGroup {
  /** Empty until every node is up, and again once one is lost. */
  nodes: PilotNode[] = [];
  time = new TimeLeft(Infinity);
  private links: NodeLink[] = [];
  private ending: Promise<void> | undefined;

  constructor(
    readonly allocation: Allocation,
    readonly occupancy: Occupancy,
    private readonly size: Size,
    private readonly options: PilotOptions,
    private readonly info: RunInfo,
  ) {}

  /** It is the campaign's own job. */
  get isBorrowed(): boolean {
    return !(this.allocation instanceof NewAllocation);
  }

  /** Gives why it could not, completing "The job …". `lost` is called before any task hears of a later loss. */
  async start(lost: () => void): Promise<string | undefined> {
    const problem = await this.allocation.granted();
    if (problem !== undefined || this.ending) return problem ?? "was given up.";
    const links = Array.from({ length: this.size.nodes }, (_, index) => this.step(index));
    this.links = links;
    if (!this.isBorrowed) this.time = new TimeLeft(Math.ceil(this.options.timeMinutes ?? Infinity) * 60_000);
    const timed = this.followTime();
    const exited = Promise.race(links.map((link) => link.exited));
    const stderr = await Promise.race([exited, Promise.all([timed, ...links.map(({ ready }) => ready)])]);
    if (typeof stderr === "string") {
      const hint = "Check setup and nodePath, and that the nodes can read this copy of Flowscope.";
      return withStderr(`could not start its workers. ${hint}`, stderr);
    }
    if (this.ending) return "was given up.";
    this.nodes = links.map((link) => {
      const spawners: Spawners = {
        node: (events) => link.spawn(events),
        nodeOnGpus: (events, devices) => link.spawn(events, undefined, devices),
        python: (events, worker) => link.spawn(events, worker),
      };
      const pool = openPools(this.size.cpus, spawners, this.info, this.options);
      return { name: link.name, pool, devices: link.devices, load: 0 };
    });
    void exited.then((said) => this.ending ?? this.lose(said, lost));
    return undefined;
  }

  idlest(): PilotNode {
    return this.nodes.reduce((best, node) => (node.load < best.load ? node : best));
  }

  /** Keeps the process alive for tasks that wait, while none runs. */
  hold(waiting: boolean): void {
    if (!this.ending) this.links[0]?.hold(0, waiting);
  }

  /** Resolves when its workers have stopped and its nodes are given back. */
  end(): Promise<void> {
    this.occupancy.close();
    this.ending ??= this.stop();
    return this.ending;
  }

  private async followTime(): Promise<void> {
    if (this.ending) return;
    await this.time.ask(this.allocation.cluster, this.allocation.id ?? "");
    setTimeout(() => void this.followTime(), ASK_TIME_MS).unref();
  }

  private async stop(): Promise<void> {
    const { links } = this;
    const closed = Promise.all(this.nodes.splice(0).map(({ pool }) => pool.close()));
    await Promise.race([closed, ...links.map(({ exited }) => exited), stopLimit()]);
    for (const link of links) link.end();
    // A node that has failed answers no more, and its srun ends only with the job.
    await Promise.race([Promise.all(links.map(({ exited }) => exited)), stopLimit()]);
    await this.allocation.release();
    for (const link of links) link.lose("was ended with its pilot.");
  }

  private async lose(stderr: string, lost: () => void): Promise<void> {
    const { links } = this;
    this.nodes = [];
    for (const link of links) link.end();
    // If the campaign is in this very job, its own SIGTERM is on the way. It must not record failures first.
    if (this.isBorrowed) await awakeSleep(GRACE_MS);
    await Promise.race([Promise.all(links.map(({ exited }) => exited)), stopLimit()]);
    const doing = slurmsDoing(stateInLog(stderr));
    const how = doing ? `was lost: its job ${doing}` : withStderr("was lost with its pilot.", stderr);
    lost();
    for (const link of links) link.lose(how);
  }

  private step(index: number): NodeLink {
    const { id = "", cluster } = this.allocation;
    const { cpus } = this.size;
    return new NodeLink(id, [
      ...clusterArgs(cluster),
      `--jobid=${id}`,
      "--job-name=flowscope-pilot",
      "--nodes=1",
      "--ntasks=1",
      `--relative=${index}`,
      `--cpus-per-task=${cpus}`,
      "--cpu-bind=none",
      "--mpi=none",
      // So that it keeps nothing from the steps that tasks start.
      "--overlap",
      "--mem=0",
      "/bin/bash",
      "--norc",
      "-c",
      nodeScript(this.options),
      "flowscope-pilot",
      ...nodeWords(this.options, "slurm-pilot"),
      String(cpus),
      String(PROTOCOL_VERSION),
    ]);
  }
}

function stopLimit(): Promise<void> {
  return awakeSleep(MAX_STOP_MS, { ref: false });
}
