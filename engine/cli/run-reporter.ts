import { setTimeout as sleep } from "node:timers/promises";
import type { LaunchedRun } from "../running/launch.ts";
import { RunQueue } from "../running/sweep.ts";
import { messageOf } from "../flow/errors.ts";
import { cancelRun } from "../running/cancel.ts";
import { POLL_MS } from "../store/runs/mailbox.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { workspaceOfRun } from "../store/runs/workspace.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { Fence } from "../system/fence.ts";
import { pacedWrite } from "../system/paced-write.ts";
import { RunGauge } from "../store/runs/run-gauge.ts";
import { cacheSavings, cacheWarnings } from "./cache-text.ts";
import { changeLines, earlierResultLines, unclaimedText } from "./replay-text.ts";
import { outcomeJson, outcomeText, progressText, replyText } from "./run-text.ts";
import { onStopSignals } from "./stop-signal.ts";
import { EXIT, outputMask, plain, print, printJson, say } from "./terminal.ts";

const TERMINAL_REDRAW_MS = 100;
const PIPE_REDRAW_MS = 1000;

/** Stays with the runs that a command started: shows their progress, passes on Ctrl-C, and prints how they ended. */
export class RunReporter {
  private readonly live = process.stderr.isTTY;
  private readonly said = new Map<RunGauge, string>();
  private readonly named = new Set<string>();
  /** Those whose progress is shown. */
  private readonly going = new Set<RunGauge>();
  private ended = 0;
  private total = 1;
  private drawn = false;
  private midLine = false;

  constructor(private readonly flags: { json?: boolean; detach?: boolean }) {}

  /** What a campaign prints goes to stderr, which leaves stdout to the results. */
  echo(data: string | Uint8Array): Promise<void> | undefined {
    this.erase();
    if (data.length > 0) this.midLine = !["\n", 10].includes(data.at(-1) ?? "");
    return pacedWrite(process.stderr, data);
  }

  /** `deed` is what a run that is not new has done, such as "resumed". */
  async follow(launch: (signal: AbortSignal) => Promise<LaunchedRun>, deed?: string): Promise<void> {
    const only = new RunQueue([null], 1, async (_, signal) => [await launch(signal)]);
    await this.followQueue(() => Promise.resolve(only), deed);
  }

  /** Gives the ids of the runs that began. After a signal, no more do. */
  async followQueue<Settings>(
    prepare: (signal: AbortSignal) => Promise<RunQueue<Settings>>,
    deed?: string,
  ): Promise<string[]> {
    const { detach } = this.flags;
    const begun: { run: LaunchedRun; gauge: RunGauge; fence: Fence | undefined }[] = [];
    const stopped = new AbortController();
    let signalled: number | undefined;
    const abandon = (): void => begun.forEach(({ run }) => void run.abandon());
    const stop = (exitCode: number): void => {
      const gentle = signalled === undefined && exitCode === EXIT.interrupt;
      signalled = exitCode;
      stopped.abort();
      this.erase();
      // With no run to save, a second signal ends the process, whatever its loading is stuck in.
      if (begun.length === 0 || detach) return stopListening();
      if (!gentle) return abandon();
      say("Cancelling. Press Ctrl-C again to stop at once.");
      // A run that was taken over is no longer this command's to cancel.
      for (const { run, gauge, fence } of begun)
        if (this.going.has(gauge) && !fence?.replaced) cancelRun(run.dir).catch(() => {});
    };
    const stopListening = onStopSignals(stop);
    const adopt = (run: LaunchedRun): void => {
      const gauge = new RunGauge(run.dir);
      begun.push({ run, gauge, fence: detach ? undefined : Fence.of(run.dir) });
      if (signalled !== undefined) void run.abandon();
      if (!detach) this.greet(run, gauge, deed);
    };
    let failure: unknown;
    const startAll = async (): Promise<(Error | undefined)[]> => {
      try {
        const queue = await prepare(stopped.signal);
        this.total = queue.waiting;
        while (queue.waiting > 0) (await queue.next(stopped.signal)).forEach(adopt);
      } catch (error) {
        // Those that have begun go on.
        if (!stopped.signal.aborted) failure = error;
        if (failure && begun.length > 0) say(`No more runs will start: ${messageOf(error)}`);
      }
      return detach ? [] : Promise.all(begun.map(({ run }) => run.ended));
    };
    const problems = await this.showing(startAll()).finally(stopListening);
    if (begun.length === 0 && failure) throw failure;
    if (begun.length === 0) say("Stopped while the campaign was loading.");
    for (const problem of problems) if (problem) say(problem.message);
    this.report(begun.map(({ gauge }) => gauge));
    if (begun.length > 0 && begun.length < this.total)
      say(`${this.total - begun.length} of the ${this.total} runs were not started.`);
    // A run that was taken over shows its new owner's status, which this command did not bring about.
    if (failure || problems.some(Boolean)) process.exitCode = EXIT.failure;
    if (signalled !== undefined) process.exitCode = signalled;
    return begun.map(({ run }) => run.id);
  }

  /** For a run that another process owns: until it ends or pauses again. */
  async watch(dir: string): Promise<void> {
    const gauge = new RunGauge(dir);
    const halted = async (): Promise<void> => {
      while (gauge.refresh().run.status === "running" || (gauge.run.finished !== null && liveOwner(dir)))
        await sleep(POLL_MS);
    };
    this.going.add(gauge);
    if (!this.flags.detach) await this.showing(halted());
    this.report([gauge]);
  }

  private greet({ ended }: LaunchedRun, gauge: RunGauge, deed: string | undefined): void {
    const { id, campaign, fork } = gauge.run;
    const how = fork ? `been forked from ${fork.parent}` : "begun";
    this.erase();
    say(`Run ${id} of ${campaign} has ${deed ?? how}.`);
    this.nameEdits(gauge);
    this.going.add(gauge);
    void ended.then(() => {
      this.going.delete(gauge);
      this.ended++;
    });
  }

  private async showing<T>(until: Promise<T>): Promise<T> {
    const timer = setInterval(() => this.draw(), this.live ? TERMINAL_REDRAW_MS : PIPE_REDRAW_MS);
    try {
      return await until;
    } finally {
      clearInterval(timer);
      this.erase();
    }
  }

  private draw(): void {
    const gauges = [...this.going];
    if (gauges.length === 0) return;
    const lines = gauges.map((gauge) => progressText(gauge.refresh().run));
    for (const gauge of gauges) this.nameChanges(gauge);
    if (this.live) {
      if (this.midLine) return;
      if (this.total > 1) lines.unshift(`${this.ended} of ${this.total} ended`);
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
    for (const line of [...changeLines(gauge.run), ...cacheWarnings(gauge.run)].filter(
      (one) => !this.named.has(one),
    )) {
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
      maskFor(workspaceOfRun(gauge.dir), [gauge.dir], outputMask);
      const { summary, result } = outcomeText(gauge);
      this.nameChanges(gauge);
      say(summary);
      cacheSavings(run).forEach(say);
      // The turns that a rerun has replaced would be listed again after each later one.
      if (gauge.unclaimed.length > 0 && run.turns === 1) say(unclaimedText(run, gauge.unclaimed));
      if (run.shortened)
        say("Warning: this result replaces that of a longer run, whose work is still recorded.");
      if (run.shortened || run.error?.name === "ReplayStopped")
        earlierResultLines(gauge).slice(-1).forEach(say);
      if (this.flags.json) printJson(outcomeJson(gauge), { exact: true });
      else if (this.flags.detach) print(run.id);
      else if (result !== undefined) print(replyText(gauge) ?? result);
      if (
        !this.flags.detach &&
        (/failed|cancelled|interrupted/.test(run.status) || run.pause?.limit?.unpriced)
      )
        process.exitCode = EXIT.failure;
    }
  }
}
