import { longTimeout } from "../../system/long-timeout.ts";
import type { Job, JobResult, Loop, Runner } from "../backend.ts";
import { messageOf } from "../errors.ts";
import { describe, unpack } from "../future.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Tick } from "./tick.ts";
import type { Work } from "./work.ts";

/** How often a loop that is held asks whether it may go on. */
export const HOLD_POLL_MS = 50;

/** A loop that ends its worker this often in a row would restart its agent for ever. */
const MAX_LOST_TICKS = 3;

/** When each loop of one agent is due, and the tick that is running. */
export class Loops {
  current: Tick | undefined;
  /** The agent's latest job was a tick, so an action that waits goes next. */
  wentLast = false;
  private due: Loop[] = [];
  private ticks = 0;
  private readonly clearTimers = new Map<string, () => void>();
  private readonly losses = new Map<string, number>();
  private readonly onIdle: (() => void)[] = [];

  /** `wake` hears that a loop has become due. */
  constructor(
    private readonly service: Work,
    private readonly wake: () => void,
  ) {}

  /** Whether a tick may start now. */
  get ready(): boolean {
    if (this.due.length > 0 && this.service.scheduler.agents.loopsHeld)
      for (const loop of this.due.splice(0)) this.schedule(loop, HOLD_POLL_MS);
    return this.due.length > 0;
  }

  /** For each start of the agent. */
  start(loops: Loop[]): void {
    this.clear();
    this.ticks = 0;
    for (const loop of loops) this.schedule(loop, 0);
  }

  clear(): void {
    for (const clear of this.clearTimers.values()) clear();
    this.clearTimers.clear();
    this.due = [];
  }

  /** Resolves when no tick is running. */
  async finish(): Promise<void> {
    this.clear();
    this.current?.cancelAfterGrace();
    if (this.current) await new Promise<void>((resolve) => this.onIdle.push(resolve));
  }

  /** Runs the loop that has been due for longest. `failure` is an error that the agent does not survive. */
  tick(runner: Runner, job: Job, done: (result: JobResult, tick: Tick, failure?: Encoded) => void): void {
    const loop = this.due.shift() as Loop;
    this.ticks++;
    const tick = new Tick(this.service, loop, this.ticks);
    this.current = tick;
    this.wentLast = true;
    tick.perform(runner, { ...job, name: loop.name }, (result) => {
      this.current = undefined;
      this.losses.set(loop.name, result.lost ? (this.losses.get(loop.name) ?? 0) + 1 : 0);
      this.schedule(loop, loop.intervalMs);
      done(result, tick, this.failureOf(tick, result));
      for (const resolve of this.onIdle.splice(0)) resolve();
    });
  }

  private failureOf(tick: Tick, { thrown, lost, value }: JobResult): Encoded | undefined {
    if (!thrown || tick.cancelled) return undefined;
    if (lost && (this.losses.get(tick.loop.name) ?? 0) < MAX_LOST_TICKS) return undefined;
    const { dir } = this.service.scheduler.run;
    const cause = unpack({ state: "failed", value }, tick.uid, dir).value;
    return describe(new Error(`The ${tick.title} failed: ${messageOf(cause)}`, { cause }), dir);
  }

  private schedule(loop: Loop, delayMs: number): void {
    if (this.service.scheduler.agents.loopsEnded) return;
    const becomeDue = (): void => {
      this.due.push(loop);
      this.wake();
    };
    this.clearTimers.set(loop.name, longTimeout(becomeDue, delayMs));
  }
}
