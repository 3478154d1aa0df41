import { now } from "../../../system/clock.ts";
import { longTimeout } from "../../../system/long-timeout.ts";
import type { AgentWorker, JobListener, Suspendable } from "../../../flow/backend.ts";
import { warnRun } from "../../os/output-capture.ts";

/** How soon to ask again an agent that has work of its own elsewhere. */
const RECHECK_MS = 1000;

/** What runs and lives in one allocation. It says when that can be given back with nothing lost. */
export class Occupancy {
  private readonly agents = new Set<Suspendable>();
  private jobs = 0;
  private suspending = false;
  private closed = false;
  private warned = false;
  private clearTimer: (() => void) | undefined;

  /** Without `suspendsAgents`, an agent keeps the allocation: it may hold more than its recorded state. */
  constructor(
    private idleMs: number,
    private readonly suspendsAgents: boolean,
    private readonly onVacant: () => void,
  ) {}

  /** Counts a job as running until the listener that this gives hears of its end. A failure took Infinity. */
  track(listener: JobListener, onEnd?: (tookMs: number) => void): JobListener {
    let startedAt = now();
    this.jobs++;
    this.clearTimer?.();
    return {
      get scope() {
        return listener.scope;
      },
      started(worker, at) {
        startedAt = now();
        listener.started(worker, at);
      },
      ended: (result) => {
        this.jobs--;
        onEnd?.(result.thrown ? Infinity : now() - startedAt);
        listener.ended(result);
        this.startTimer();
      },
    };
  }

  /** Counts an agent as living here, and its actions as running, until the worker that this gives is closed. */
  house(worker: AgentWorker, agent: Suspendable | undefined, onClose: () => void): AgentWorker {
    if (agent) this.agents.add(agent);
    return {
      get alive() {
        return worker.alive !== false;
      },
      run: (job, listener) => worker.run(job, this.track(listener)),
      close: async () => {
        // At once, since the agent may start here again before this worker has exited.
        if (agent && this.agents.delete(agent)) onClose();
        await worker.close();
        this.startTimer();
      },
    };
  }

  /** From now on it is given back as soon as it is idle. */
  drain(): void {
    this.idleMs = 0;
    this.startTimer();
  }

  startTimer(ms = this.idleMs): void {
    this.clearTimer?.();
    if (this.jobs > 0 || this.suspending || this.closed || ms === Infinity) return;
    this.clearTimer = longTimeout(() => void this.vacate(), ms, false);
  }

  close(): void {
    this.closed = true;
    this.clearTimer?.();
  }

  private async vacate(): Promise<void> {
    const agents = [...this.agents];
    if (agents.length > 0 && !this.suspendsAgents) return this.warn();
    if (!agents.every(({ idle }) => idle)) return this.startTimer(RECHECK_MS);
    this.suspending = true;
    // The latest first, as at a run's end, so that an agent's onShutdown can still call those it was given.
    for (const agent of agents.reverse()) await agent.suspend("suspended until it is called");
    this.suspending = false;
    if (this.closed) return;
    if (this.jobs === 0 && this.agents.size === 0) this.onVacant();
    else this.startTimer(Math.max(this.idleMs, RECHECK_MS));
  }

  private warn(): void {
    if (!this.warned)
      warnRun(
        "The pilot is idle, and keeps its allocation for the agents that live in it. Set its idleMinutes to have them suspended and the nodes given back.",
      );
    this.warned = true;
  }
}
