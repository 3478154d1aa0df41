// One call of the command line in a trial, and the kills of its processes.
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Workspace } from "../workspace.ts";
import { descendsFrom, signal, worksIn } from "./processes.ts";
import type { Trial } from "./trial.ts";

export const TARGETS = ["engine", "campaign", "worker"] as const;
export type Target = (typeof TARGETS)[number];

const SIGNALS = ["SIGKILL", "SIGKILL", "SIGKILL", "SIGINT", "SIGTERM"] as const;

export class Start {
  /** The targets that have been sent a signal. */
  readonly hit = new Set<Target>();
  private readonly running: ReturnType<Workspace["start"]>;

  constructor(
    private readonly trial: Trial,
    readonly number: number,
    private readonly args: string[],
  ) {
    const env = { SOAK_LOG: trial.home.path("log"), SOAK_START: String(number) };
    this.running = trial.home.start([...args, "--json"], env);
  }

  get alive(): boolean {
    const { exitCode, signalCode } = this.running.child;
    return exitCode === null && signalCode === null;
  }

  /** The id of the run that it made, once it has said so. */
  get run(): string | undefined {
    return /^Run (\w+) of/m.exec(this.running.output.stderr)?.[1];
  }

  /** Whether `probe` came true before the command ended. */
  async reaches(probe: () => unknown): Promise<boolean> {
    await this.trial.until(`a moment in start ${this.number}`, () => !this.alive || probe());
    return this.alive;
  }

  /** Kills the first of `targets` that has a live process, a few milliseconds from now. */
  async kill(targets: Target[], signals: readonly NodeJS.Signals[] = SIGNALS): Promise<Target | undefined> {
    const { trial } = this;
    const [delay, engineSignal] = [trial.random.between(-4, 8), trial.random.pick(signals)];
    if (delay > 0) await sleep(delay);
    for (const target of targets) {
      const pid = this.find(target);
      if (pid === undefined) continue;
      const name = target === "engine" ? engineSignal : "SIGKILL";
      trial.note("killed", this.number);
      if (!signal(pid, name)) continue;
      this.hit.add(target);
      trial.killed(target, `${name} to the ${target} of start ${this.number}`);
      // Until then it could be taken for the next kill's target.
      if (target !== "engine") await trial.until("a killed process to end", () => !this.owns(pid));
      return target;
    }
    return undefined;
  }

  /** Gives what it printed, once its workers have gone too. A killed engine may print nothing. */
  async end(): Promise<any> {
    const { trial, number } = this;
    await trial.until(`the end of start ${number}`, () => !this.alive);
    const pids = new Set(this.entries().map(({ pid }) => pid));
    await trial.untilGone(() => [...pids].filter((pid) => worksIn(pid, trial.home.dir)));
    const { stdout, stderr } = await this.running.ended;
    trial.home.write(`start-${number}.stderr`, stderr);
    const outcome = stdout.endsWith("\n") ? JSON.parse(stdout) : undefined;
    trial.history.push(`start ${number}, ${this.args.join(" ")}: ${outcome?.status ?? "no output"}`);
    if (!this.hit.has("engine")) expect(outcome, `start ${number} printed nothing: ${stderr}`).toBeDefined();
    return outcome;
  }

  private entries() {
    return this.trial.log().filter(({ start, pid }) => start === this.number && pid > 0);
  }

  private owns(pid: number): boolean {
    return this.alive && descendsFrom(pid, this.running.child.pid!);
  }

  /** A worker is the one that last began some work, and so is likely to be in the middle of it. */
  find(target: Target): number | undefined {
    const engine = this.running.child.pid!;
    if (target === "engine") return this.alive && descendsFrom(engine, process.pid) ? engine : undefined;
    const entries = this.entries();
    const campaign = entries.find(({ event }) => event === "campaign")?.pid;
    const others = new Set(entries.map(({ pid }) => pid).reverse());
    return [...others].find((pid) => (pid === campaign) === (target === "campaign") && this.owns(pid));
  }
}
