import { messageOf } from "../flow/errors.ts";
import type { LaunchedRun } from "../running/launch.ts";
import { newSweepTag, RunQueue } from "../running/sweep.ts";
import { changeLabels } from "../store/runs/labels-file.ts";
import { InputError } from "../system/input-error.ts";
import type { Launcher } from "./launcher.ts";
import type { StartRequest } from "./protocol.ts";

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
  private readonly sweeps = new Map<string, { state: SweepState; stopping: AbortController }>();

  constructor(private readonly launcher: Launcher) {}

  list(): SweepState[] {
    return [...this.sweeps.values()].map(({ state }) => ({ ...state }));
  }

  /** Gives its tag. If any run's settings are wrong, none is started. */
  async start({ limit, ...request }: SweepRequest): Promise<string> {
    if (!Number.isInteger(limit) || limit < 1)
      throw new InputError("The limit on runs at once must be a whole number, 1 or more.");
    await this.launcher.load(request.file, request.runs, request.shown);
    const [tag, total] = [newSweepTag(), request.runs.length];
    const state: SweepState = { tag, total, running: 0, ended: 0, waiting: total, problem: null };
    const stopping = new AbortController();
    this.sweeps.set(tag, { state, stopping });
    const queue = new RunQueue(request.runs, limit, (runs) => this.launch({ ...request, runs }, state));
    const startAll = async (): Promise<void> => {
      while (queue.waiting > 0) await queue.next(stopping.signal);
    };
    startAll().catch((error: unknown) => {
      if (error !== stopping.signal.reason) state.problem = messageOf(error);
      state.waiting = 0;
    });
    return tag;
  }

  /** Drops the runs that wait. Those in progress go on. */
  stop(tag: string): void {
    const sweep = this.sweeps.get(tag);
    if (!sweep) return;
    sweep.state.waiting = 0;
    sweep.stopping.abort();
  }

  /** A run counts as running from when it begins to load. */
  private async launch(request: StartRequest, state: SweepState): Promise<LaunchedRun[]> {
    const { length } = request.runs;
    state.waiting -= length;
    state.running += length;
    const launched = await this.launcher.start(request).finally(() => {
      state.running -= length;
    });
    for (const { dir, ended } of launched) {
      state.running++;
      void ended.then(() => Object.assign(state, { running: state.running - 1, ended: state.ended + 1 }));
      changeLabels(dir, { tags: [state.tag] }, { tags: [] });
    }
    return launched;
  }
}
