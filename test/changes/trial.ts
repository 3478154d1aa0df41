// Takes one run through a scenario, and holds each start to the properties.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Workspace } from "../workspace.ts";
import { FinishedTasks } from "./finished-tasks.ts";
import type { Execution } from "./lab.ts";
import { caughtFailures, changedWork, formatOutcome, observe, type Outcome } from "./outcome.ts";
import { bugOf, partsOf, type Program } from "./program.ts";
import { checkResult, checkStart, mustEqual, Violation, type Circumstances } from "./properties.ts";
import { applyEdit, type Edit, type Scenario, type Step } from "./scenario.ts";
import { startInProcess, type Start, type StartOptions } from "./start.ts";

const START_TIMEOUT_MS = 90_000;
const MAX_QUESTIONS = 20;

export type Verdict = "equal" | "warned" | "stopped";
type Flags = Omit<StartOptions, "settings" | "resume">;

/** For a start that kills processes. Without it, a kill is stood in for by cutting the journal short. */
interface RealKills {
  home: Workspace;
  /** Of the latest start. */
  wasKilled(): boolean;
}

export class Trial {
  readonly home: Workspace;
  /** One line for each start. */
  readonly log: string[] = [];
  /** Of the first resume to end after each change, except one under `--on-change rerun`, which has no choice. */
  readonly verdicts: Verdict[] = [];
  private readonly program: Program;
  private readonly finished = new FinishedTasks();
  private readonly failedOnce = new Set<string>();
  private readonly uidsByCall = new Map<string, Set<string>>();
  private dir: string | undefined;
  private starts = 0;
  private unchanged = true;
  /** A change has been made, and no resume has come to a verdict since. */
  private awaitsVerdict = false;
  private newSettings = false;
  private hiddenSetting = false;
  private earlierResult: unknown;
  /** A kill came after a failure, and after another branch's call, but before the campaign had thrown it. */
  private unheardFailure = false;

  constructor(
    private readonly scenario: Scenario,
    private readonly start: Start,
    private readonly real?: RealKills,
  ) {
    this.home = real?.home ?? new Workspace();
    this.program = structuredClone(scenario.program);
  }

  /** Gives the first property that did not hold. */
  async run(): Promise<Violation | undefined> {
    try {
      for (const step of this.scenario.steps) await this.take(step);
      // Whatever came before, the mended program must come to the right end, and then stay there.
      const buggy = partsOf(this.program.body).filter((part) => bugOf(part));
      await this.take({ edits: buggy.map(({ name }): Edit => ({ kind: "mend", name })), thenRerun: true });
      await this.take({ edits: [], onChange: "stop" });
      return undefined;
    } catch (error) {
      return error instanceof Violation
        ? error
        : new Violation("a start threw", String((error as Error).stack));
    }
  }

  private async take(step: Step): Promise<void> {
    const { edits, onChange, retryFailed } = step;
    for (const edit of edits) this.edit(edit);
    const rerun = step.rerun === undefined ? undefined : this.discard(step.rerun);
    // A failure that runs again may be a parent task's child, or an earlier attempt at a proposal.
    if (retryFailed) this.finished.forget(({ role }) => role !== "leaf");
    if (edits.length > 0 || retryFailed || rerun) {
      this.unchanged = false;
      this.awaitsVerdict = true;
    }

    const unheard = this.unheardFailure;
    let outcome = await this.startOnce(step, { onChange, retryFailed, rerun });
    for (let asked = 0; outcome?.question && !step.leavesQuestion; asked++) {
      if (asked === MAX_QUESTIONS) throw new Violation("the questions do not end", outcome.question);
      outcome = await this.startOnce(step, { onChange, answer: outcome.question });
    }
    // Such a failure has now ended the run, and so runs again.
    if (outcome?.status === "failed" && unheard) return this.take({ ...step, edits: [], rerun: undefined });
    const objected =
      outcome?.status === "stopped" || (outcome?.status === "done" && changedWork(outcome).length > 0);
    if (objected && step.thenRerun) await this.take({ edits: [], onChange: "rerun" });
  }

  private edit(edit: Edit): void {
    applyEdit(this.program, edit);
    if (edit.kind !== "settings") return;
    this.newSettings = true;
    if (edit.settings.budget === undefined) return;
    this.hiddenSetting = partsOf(this.program.body).some(
      (part) => part.kind === "loop" && part.budget === "closure",
    );
  }

  /** Declares one finished task's result bad, so that it gives another from now on. Gives its uid. */
  private discard(choice: number): string | undefined {
    const { all } = this.finished;
    // Work that was set aside by an earlier change may hold the same call, with the bad result.
    const isOnly = ({ call }: Execution) => this.uidsByCall.get(call)?.size === 1;
    const candidates = all.filter((one) => ["leaf", "parent"].includes(one.role) && isOnly(one));
    const bad = candidates[Math.floor(choice * candidates.length)];
    if (!bad) return undefined;
    this.program.corrected.push(bad.call);
    this.finished.forget(({ identity }) => bad.identity.startsWith(identity));
    return bad.uid;
  }

  /** Gives nothing for a start that was killed. */
  private async startOnce(step: Step, flags: Flags): Promise<Outcome | undefined> {
    const earlierRecords = this.dir ? this.records().length : 0;
    const outcome = await this.launch(step, flags);
    const oracle = await this.check(outcome, step, flags);
    const killed =
      this.real?.wasKilled() ?? (step.killAt !== undefined && (!outcome.question || step.leavesQuestion));
    if (killed && !this.real) this.cutJournal(earlierRecords, step.killAt!);
    const failed = this.real
      ? this.records().some(({ t, state }) => t === "end" && state === "failed")
      : outcome.status === "failed";
    const thrown = this.records()
      .slice(earlierRecords)
      .some(({ t, uid }) => t === "failing" && uid === null);
    const parallel = partsOf(this.program.body).some((part) => part.kind === "each" && part.parallel);
    this.unheardFailure = killed && (this.unheardFailure || (failed && parallel && !thrown));
    this.remember(outcome, this.records().slice(earlierRecords));
    this.earlierResult = killed || changedWork(outcome).length > 0 ? undefined : outcome.result;
    if (killed) return undefined;
    if (outcome.status === "done" && changedWork(outcome).length === 0) this.unchanged = true;
    // Work that the program no longer asks for need not be kept.
    if (oracle)
      this.finished.forget(
        ({ identity, role }) =>
          role !== "order" && !oracle.executions.some((asked) => asked.identity === identity),
      );
    return outcome;
  }

  private async launch({ cancelAt, killAt }: Step, flags: Flags): Promise<Outcome> {
    const { program, scenario, home } = this;
    const input = {
      program,
      cancelAt,
      nonce: `${scenario.seed}.${++this.starts}`,
      failedOnce: [...this.failedOnce],
    };
    const words = JSON.stringify({ ...flags, retryFailed: flags.retryFailed || undefined });
    this.log.push(`start ${this.starts} ${words}`);
    const outcome = await withTimeout(
      observe(this.start, home, input, { ...flags, killAt, resume: this.dir }),
    );
    this.log.push(`  ${formatOutcome(outcome)}`);
    this.dir = outcome.dir;
    return outcome;
  }

  /** Gives the fresh run, if the result was held against one. */
  private async check(outcome: Outcome, step: Step, flags: Flags): Promise<Outcome | undefined> {
    const { program, unchanged, newSettings, hiddenSetting, earlierResult } = this;
    const repeated = this.finished.repeatedIn(outcome.executions);
    const cancelled = step.cancelAt !== undefined;
    const circumstances: Circumstances = {
      ...flags,
      program,
      unchanged,
      newSettings,
      hiddenSetting,
      earlierResult,
      repeated,
      cancelled,
      killed: this.real?.wasKilled() ?? false,
      unheardFailure: this.unheardFailure,
    };
    const done = outcome.status === "done";
    const oracle = done && mustEqual(outcome, circumstances) ? await this.freshRun(outcome) : undefined;
    if (oracle) checkResult(outcome, oracle);
    checkStart(outcome, circumstances);
    if (done || outcome.status === "stopped") this.count(outcome, flags);
    return oracle;
  }

  private count({ status, changes }: Outcome, { onChange }: Flags): void {
    const verdict = status === "stopped" ? "stopped" : changes.length > 0 ? "warned" : "equal";
    if (this.awaitsVerdict && onChange !== "rerun") this.verdicts.push(verdict);
    this.awaitsVerdict = false;
  }

  /** The failures that stand in the resumed run fail in this one too, although their bugs may be mended. */
  private async freshRun({ result }: Outcome): Promise<Outcome> {
    const standing = caughtFailures(result).map(({ failed }) => failed);
    const home = new Workspace();
    const input = { program: this.program, nonce: "fresh", failedOnce: [], oracle: { standing } };
    return withTimeout(observe(startInProcess, home, input, {})).finally(() => home.remove());
  }

  private remember(outcome: Outcome, records: any[]): void {
    for (const { call, uid, role } of outcome.executions) {
      this.uidsByCall.set(call, (this.uidsByCall.get(call) ?? new Set<string>()).add(uid));
      if (role === "proposal") this.failedOnce.add(call);
    }
    // A task that ran in a kept cycle may be recorded under another item's.
    const kept = changedWork(outcome).length > 0;
    const executions = outcome.executions.map((one) =>
      kept && one.inCycle ? { ...one, volatile: true } : one,
    );
    this.finished.add(executions, records);
  }

  private records(): any[] {
    return this.home.journal(path.basename(this.dir!));
  }

  /** A kill leaves the journal as it was at some moment after the start began. */
  private cutJournal(earlierRecords: number, part: number): void {
    const records = this.records();
    const first = records.findIndex(({ t }, index) => t === "begin" && index >= earlierRecords) + 1;
    const length = first + Math.floor(part * (records.length - first));
    const file = path.join(this.dir!, "journal.jsonl");
    const lines = fs.readFileSync(file, "utf8").split("\n");
    fs.writeFileSync(file, `${lines.slice(0, length).join("\n")}\n`);
    this.log.push(`  killed after line ${length} of ${records.length}`);
  }
}

async function withTimeout<T>(start: Promise<T>): Promise<T> {
  const timer = new AbortController();
  const late = sleep(START_TIMEOUT_MS, undefined, { signal: timer.signal }).then(() => {
    throw new Violation("a start did not end", `waited ${START_TIMEOUT_MS} ms`);
  });
  return Promise.race([start, late]).finally(() => timer.abort());
}
