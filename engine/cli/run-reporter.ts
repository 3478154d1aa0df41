import { setTimeout as sleep } from "node:timers/promises";
import type { LaunchedRun } from "../running/launch.ts";
import { cancelRun } from "../running/cancel.ts";
import { POLL_MS } from "../store/runs/mailbox.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { Fence } from "../system/fence.ts";
import { RunGauge } from "../store/runs/run-gauge.ts";
import { changeLines, earlierResultLines, unclaimedText } from "./replay-text.ts";
import { outcomeJson, outcomeText, progressText } from "./run-text.ts";
import { onStopSignal } from "./stop-signal.ts";
import { EXIT, plain, print, printJson, say } from "./terminal.ts";

const TERMINAL_REDRAW_MS = 100;
const PIPE_REDRAW_MS = 1000;

/** Stays with the runs that a command started: shows their progress, passes on Ctrl-C, and prints how they ended. */
export class RunReporter {
  private readonly live = process.stderr.isTTY;
  private readonly said = new Map<RunGauge, string>();
  private readonly named = new Set<string>();
  private drawn = false;
  private midLine = false;

  constructor(private readonly flags: { json?: boolean; detach?: boolean }) {}

  /** What a campaign prints goes to stderr, which leaves stdout to the results. */
  echo(data: string | Uint8Array): void {
    this.erase();
    process.stderr.write(data);
    if (data.length > 0) this.midLine = !["\n", 10].includes(data.at(-1) ?? "");
  }

  async follow(
    launch: (signal: AbortSignal) => Promise<LaunchedRun | LaunchedRun[]>,
    resumed = false,
  ): Promise<void> {
    let signalled: number | undefined;
    const loading = new AbortController();
    const stopListening = onStopSignal((exitCode) => {
      signalled = exitCode;
      process.exitCode = exitCode;
      loading.abort();
    });
    let runs: LaunchedRun[];
    try {
      runs = [await launch(loading.signal)].flat();
    } catch (error) {
      if (!loading.signal.aborted) throw error;
      return say("Stopped while the campaign was loading.");
    } finally {
      stopListening();
    }
    const gauges = runs.map(({ dir }) => new RunGauge(dir));
    if (this.flags.detach) return this.report(gauges);
    const owned = runs.map(({ dir }) => ({ dir, fence: Fence.of(dir) }));
    const abandon = (): void => runs.forEach((run) => void run.abandon());
    const interrupt = (): void => {
      this.erase();
      if (signalled !== undefined) return abandon();
      signalled = EXIT.interrupt;
      say("Cancelling. Press Ctrl-C again to stop at once.");
      // A run that was taken over is no longer this command's to cancel.
      for (const { dir, fence } of owned) if (!fence.replaced) cancelRun(dir).catch(() => {});
    };
    const terminate = (): void => {
      signalled = EXIT.terminated;
      abandon();
    };
    if (signalled !== undefined) abandon();
    process.on("SIGINT", interrupt).on("SIGTERM", terminate).on("SIGHUP", terminate);
    for (const gauge of gauges) {
      const { run } = gauge;
      const begun = run.fork ? `been forked from ${run.fork.parent}` : "begun";
      say(`Run ${run.id} of ${run.campaign} has ${resumed ? "resumed" : begun}.`);
      this.nameEdits(gauge);
    }
    const problems = await this.showing(gauges, Promise.all(runs.map(({ ended }) => ended)));
    process.off("SIGINT", interrupt).off("SIGTERM", terminate).off("SIGHUP", terminate);
    for (const problem of problems) if (problem) say(problem.message);
    this.report(gauges);
    // A run that was taken over shows its new owner's status, which this command did not bring about.
    if (problems.some(Boolean)) process.exitCode = EXIT.failure;
    if (signalled !== undefined) process.exitCode = signalled;
  }

  /** For a run that another process owns: until it ends or pauses again. */
  async watch(dir: string): Promise<void> {
    const gauge = new RunGauge(dir);
    const halted = async (): Promise<void> => {
      while (gauge.refresh().run.status === "running" || (gauge.run.finished !== null && liveOwner(dir)))
        await sleep(POLL_MS);
    };
    if (!this.flags.detach) await this.showing([gauge], halted());
    this.report([gauge]);
  }

  private async showing<T>(gauges: RunGauge[], until: Promise<T>): Promise<T> {
    const timer = setInterval(() => this.draw(gauges), this.live ? TERMINAL_REDRAW_MS : PIPE_REDRAW_MS);
    try {
      return await until;
    } finally {
      clearInterval(timer);
      this.erase();
    }
  }

  private draw(gauges: RunGauge[]): void {
    const lines = gauges.map((gauge) => progressText(gauge.refresh().run));
    for (const gauge of gauges) this.nameChanges(gauge);
    if (this.live) {
      if (this.midLine) return;
      process.stderr.write(
        `\r\x1b[K${plain(lines.join(" | ")).slice(0, (process.stderr.columns || 80) - 1)}`,
      );
      this.drawn = true;
      return;
    }
    for (const [index, gauge] of gauges.entries()) {
      const line = lines[index] ?? "";
      if (this.said.get(gauge) !== line) say(line);
      this.said.set(gauge, line);
    }
  }

  /** As soon as they are known: the rest of the run may take hours. */
  private nameChanges(gauge: RunGauge): void {
    this.nameEdits(gauge);
    for (const line of changeLines(gauge.run).filter((one) => !this.named.has(one))) {
      this.named.add(line);
      this.erase();
      say(line);
    }
  }

  /** Files are known at the start, and Python's packages once a worker has reported them. */
  private nameEdits({ run }: RunGauge): void {
    const edits = run.changedSources.filter((edit) => !this.named.has(edit));
    if (edits.length === 0) return;
    for (const edit of edits) this.named.add(edit);
    this.erase();
    say(`Changed since it last ran: ${edits.join(", ")}`);
  }

  private erase(): void {
    if (this.drawn) process.stderr.write("\r\x1b[K");
    this.drawn = false;
  }

  private report(gauges: RunGauge[]): void {
    for (const gauge of gauges) {
      const { run } = gauge.refresh();
      const { summary, result } = outcomeText(gauge);
      this.nameChanges(gauge);
      say(summary);
      if (gauge.unclaimed.length > 0) say(unclaimedText(run, gauge.unclaimed));
      if (run.shortened)
        say("Warning: this result replaces that of a longer run, whose work is still recorded.");
      if (run.shortened || run.error?.name === "ReplayStopped")
        earlierResultLines(gauge).slice(-1).forEach(say);
      if (this.flags.json) printJson(outcomeJson(gauge));
      else if (this.flags.detach) print(run.id);
      else if (result !== undefined) print(result);
      if (!this.flags.detach && /failed|cancelled|interrupted/.test(run.status))
        process.exitCode = EXIT.failure;
    }
  }
}
