import { randomBytes } from "node:crypto";
import { unlessAborted } from "../system/unless-aborted.ts";
import type { LaunchedRun } from "./supervisor.ts";

/** Each run that is loading has a thread here, also one that will be detached. */
const MAX_LOADING = 16;

export function newSweepTag(): string {
  return `sweep-${randomBytes(3).toString("hex")}`;
}

/** Starts runs in their order, with no more than `limit` going at once. */
export class RunQueue<Settings> {
  private readonly going = new Set<Promise<unknown>>();
  private readonly queue: Settings[];

  constructor(
    settings: Settings[],
    private readonly limit: number,
    private readonly launch: (settings: Settings[], signal: AbortSignal) => Promise<LaunchedRun[]>,
  ) {
    this.queue = [...settings];
  }

  get waiting(): number {
    return this.queue.length;
  }

  /** Waits for room, and starts as many as fit. Once `signal` has aborted, it starts no more and rejects. */
  async next(signal: AbortSignal): Promise<LaunchedRun[]> {
    while (this.going.size >= this.limit) await unlessAborted(Promise.race(this.going), signal);
    signal.throwIfAborted();
    const room = Math.min(this.limit - this.going.size, MAX_LOADING);
    const runs = await this.launch(this.queue.slice(0, room), signal);
    this.queue.splice(0, runs.length);
    for (const { ended } of runs) {
      const left: Promise<unknown> = ended.then(() => this.going.delete(left));
      this.going.add(left);
    }
    return runs;
  }
}
