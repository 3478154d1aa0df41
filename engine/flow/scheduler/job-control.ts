import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS, type RunningJob } from "../backend.ts";
import { describe } from "../future.ts";

/** Stops the job that a piece of work has with a backend, if it has one. */
export class JobControl {
  running: RunningJob | undefined;
  private clearKill: (() => void) | undefined;

  abort(reason: Error): void {
    this.running?.abort(describe(reason));
  }

  /** By signal now, and by force after the grace period. */
  interrupt(reason: Error): void {
    this.killAfterGrace();
    this.abort(reason);
  }

  killAfterGrace(): void {
    const { running } = this;
    if (running) this.clearKill ??= awakeTimeout(() => running.kill(), GRACE_MS);
  }

  ended(): void {
    this.running = undefined;
    this.clearKill?.();
    this.clearKill = undefined;
  }
}
