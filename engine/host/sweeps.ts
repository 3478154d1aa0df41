import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../system/input-error.ts";
import { newSweepTag } from "../running/sweep.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { runDir } from "../store/runs/workspace.ts";
import type { Launcher } from "./launcher.ts";
import type { StartRequest } from "./protocol.ts";
import { changeLabels } from "../store/runs/labels-file.ts";

const POLL_MS = 50;

export interface SweepRequest extends StartRequest {
  /** The most runs that go at once. */
  limit: number;
}

export interface SweepState {
  /** Each of its runs is given this tag. */
  tag: string;
  total: number;
  running: number;
  ended: number;
  waiting: number;
  /** Why the runs that were waiting did not start. */
  problem: string | null;
}

/** Starts many runs, a few at a time. What waits is known only to this host, and ends with it. */
export class Sweeps {
  private readonly sweeps = new Map<string, { state: SweepState; queue: StartRequest["runs"] }>();

  constructor(
    private readonly workspace: string,
    private readonly launcher: Launcher,
  ) {}

  list(): SweepState[] {
    return [...this.sweeps.values()].map(({ state, queue }) => ({ ...state, waiting: queue.length }));
  }

  /** Gives its tag. If any run's settings are wrong, none is started. */
  async start({ limit, ...request }: SweepRequest): Promise<string> {
    if (!Number.isInteger(limit) || limit < 1)
      throw new InputError("The limit on runs at once must be a whole number, 1 or more.");
    await this.launcher.load(request.file, request.runs, request.shown);
    const tag = newSweepTag();
    const queue = [...request.runs];
    const state: SweepState = { tag, total: queue.length, running: 0, ended: 0, waiting: 0, problem: null };
    this.sweeps.set(tag, { state, queue });
    const work = async (): Promise<void> => {
      for (let settings = queue.shift(); settings; settings = queue.shift()) {
        state.running++;
        try {
          const [id = ""] = await this.launcher.start({ ...request, runs: [settings] });
          changeLabels(runDir(this.workspace, id), { tags: [tag] }, { tags: [] });
          // A detached run must not keep a host alive that is closing.
          while (liveOwner(runDir(this.workspace, id))) await sleep(POLL_MS, null, { ref: false });
          state.ended++;
        } catch (error) {
          state.problem = (error as Error).message;
          queue.length = 0;
        }
        state.running--;
      }
    };
    for (let lane = 0; lane < Math.min(limit, state.total); lane++) void work();
    return tag;
  }

  /** Drops the runs that wait. Those in progress go on. */
  stop(tag: string): void {
    this.sweeps.get(tag)?.queue.splice(0);
  }
}
