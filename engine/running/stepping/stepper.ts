import { now } from "../../system/clock.ts";
import Denque from "denque";
import type { TaskWork } from "../../flow/scheduler/task-work.ts";
import type { Work } from "../../flow/scheduler/work.ts";
import { InputError } from "../../system/input-error.ts";
import type { Controls, PausePoint, PauseReason } from "../../store/journal/control-records.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import type { RunCommand } from "../../store/runs/mailbox.ts";
import type { Encoded } from "../../values/encoded.ts";
import {
  breakpointHit,
  checkBreakpoints,
  JAVASCRIPT,
  type Conditions,
  type StateBefore,
} from "./breakpoints.ts";

export interface Stop extends Pick<PausePoint, "reason" | "cycle" | "step" | "limit"> {
  nodes?: string[];
  task?: string | null;
  detail?: string | null | undefined;
  value?: Encoded;
  edit?: ((changes: Record<string, unknown>) => Promise<void>) | undefined;
}

export interface Resolution {
  answer?: unknown;
  retry?: boolean;
}

/** Those that came with the resume, for the question that replay will come to. */
export interface GivenAnswers {
  values: unknown[];
  areFor(stop: Stop): boolean;
}

const OTHER_QUESTION = "This is not the question that the run had shown, so your answer was not used for it.";

interface Hold extends Stop {
  release(resolution: Resolution): void;
}

interface Intent {
  reason: PauseReason;
  detail?: string | undefined;
  /** Stop only once a later cycle begins. */
  afterCycle?: number;
}

/** Decides where a run stops, holds it there, and obeys the commands that move it on. */
export class Stepper {
  /** Hears that the run now waits for an answer. */
  onQuestion: (() => void) | undefined;
  /** Hears that a limit now holds it. */
  onLimit: (() => void) | undefined;
  conditions: Conditions = JAVASCRIPT;
  private intent: Intent | undefined;
  private holds: Hold[] = [];
  private detained = new Denque<TaskWork>();
  private readonly passes = new WeakSet<Work>();
  /** Shown when nothing else holds the run. */
  private limit: Stop | undefined;
  private shown: Stop | Work | undefined;
  private awaitingStarts = false;

  constructor(
    private readonly append: (record: JournalRecord<Encoded>) => void,
    public controls: Controls,
    paused: boolean,
    private readonly answers: GivenAnswers,
  ) {
    if (paused) this.intent = { reason: "start" };
  }

  get watching(): boolean {
    return this.intent !== undefined || this.controls.breakpoints.length > 0;
  }

  get asking(): boolean {
    return this.holds.some(({ reason }) => reason === "question");
  }

  /** Whether it is paused at a limit, and for nothing else. */
  get limited(): boolean {
    return this.limit !== undefined && this.shown === this.limit;
  }

  /** Whether the run is held for anything but a question or a limit. */
  get paused(): boolean {
    const held = this.detained.length > 0 || this.holds.some(({ reason }) => reason !== "question");
    return held && this.shown !== undefined;
  }

  async stopBefore(cycle: number, nodes: string[], state: StateBefore): Promise<Intent | undefined> {
    const hit = await breakpointHit(this.controls.breakpoints, nodes, this.conditions, state);
    if (hit !== undefined) return { reason: "breakpoint", detail: hit };
    const { reason, detail, afterCycle = -1 } = this.intent ?? {};
    return reason && cycle > afterCycle ? { reason, detail } : undefined;
  }

  /** Rejects when `signal` aborts. */
  hold(stop: Stop, signal: AbortSignal): Promise<Resolution> {
    const answered = stop.reason === "question" && this.answers.values.length > 0;
    if (answered && this.answers.areFor(stop))
      return Promise.resolve({ answer: this.answers.values.shift() });
    // The other branches stop too. They go on past a question, which may wait for days.
    if (stop.reason !== "question") this.intent = { reason: stop.reason, detail: stop.detail ?? undefined };
    return new Promise((release, reject) => {
      const hold = { ...stop, release, ...(answered && { detail: OTHER_QUESTION }) };
      this.holds.push(hold);
      signal.addEventListener("abort", () => {
        this.drop([hold]);
        this.show();
        reject(signal.reason);
      });
      this.show();
      if (stop.reason === "question") this.onQuestion?.();
    });
  }

  /** A graph stops between steps. Outside one, and for a re-ask, a run stops as it is about to start a task. */
  detain(task: TaskWork): boolean {
    const { intent } = this;
    if (!intent || intent.afterCycle !== undefined || task.depth !== 1 || this.passes.delete(task))
      return false;
    if (task.place && intent.reason !== "rejection") return false;
    this.detained.push(task);
    this.show();
    return true;
  }

  /** The run's budget holds the work. This only shows it. */
  showLimit(stop: Stop | undefined): void {
    this.limit = stop;
    this.show();
    if (stop) this.onLimit?.();
  }

  rejected(detail: string): void {
    if (this.controls.pauseOnRejection) this.intent = { reason: "rejection", detail };
  }

  async obey(command: Exclude<RunCommand, { type: "cancel" | "limits" }>): Promise<void> {
    if (this.limited && ["continue", "step", "stepCycle"].includes(command.type)) {
      throw new InputError(
        `The run cannot go on. ${this.limit?.detail} Raise the limit in the window, or with flowscope resume --limit NAME=N.`,
      );
    }
    switch (command.type) {
      case "controls":
        await checkBreakpoints(command.controls.breakpoints ?? [], this.conditions);
        return this.setControls(command.controls);
      case "pause":
        if (this.intent?.afterCycle !== undefined || !this.intent) this.intent = { reason: "request" };
        return this.shown ? undefined : this.setControls({ pausing: true });
      case "continue":
        return this.proceed(undefined);
      case "stepCycle": {
        const cycle = this.current("step").cycle;
        return cycle === null ? this.stepOnce() : this.proceed({ reason: "step", afterCycle: cycle });
      }
      case "step":
        return this.stepOnce();
      case "answer":
        return this.settle("question", { answer: command.answer }, "The run is not waiting for an answer.");
      case "retry":
        return this.settle("failure", { retry: true }, "The run is not paused at a failed step.");
      case "edit": {
        const hold = this.holds.find(({ edit }) => edit);
        if (!hold?.edit) {
          throw new InputError(
            "The state can be edited only while the run is paused between two steps of its top-level graph.",
          );
        }
        await hold.edit(command.state);
        // It stays paused: the graph comes straight back to the same place.
        this.drop([hold]);
        return hold.release({});
      }
    }
  }

  private proceed(intent: Intent | undefined): void {
    const free = this.holds.filter(({ reason }) => reason !== "question");
    if (this.asking && free.length === 0 && this.detained.length === 0) throw this.needsAnswer();
    const { detained } = this;
    this.intent = intent;
    this.detained = new Denque();
    if (this.controls.pausing) this.setControls({ pausing: false });
    this.release(free, {});
    for (let next = detained.shift(); next; next = detained.shift()) next.requeue();
  }

  private stepOnce(): void {
    this.current("step");
    const hold = this.holds.find(({ reason }) => reason !== "question");
    const next = hold ? undefined : this.detained.shift();
    if (!hold && !next) throw this.needsAnswer();
    this.intent = { reason: "step" };
    this.release(hold ? [hold] : [], {});
    if (!next) return;
    this.passes.add(next);
    next.requeue();
  }

  private settle(reason: PauseReason, resolution: Resolution, refusal: string): void {
    const hold = this.holds.find((one) => one.reason === reason);
    if (!hold) throw new InputError(refusal);
    if (reason === "failure") this.intent = undefined;
    this.release([hold], resolution);
  }

  private release(holds: Hold[], resolution: Resolution): void {
    this.drop(holds);
    this.show();
    for (const hold of holds) hold.release(resolution);
  }

  private drop(holds: Hold[]): void {
    this.holds = this.holds.filter((hold) => !holds.includes(hold));
  }

  private current(verb: string): { cycle: number | null } {
    const first = this.first();
    if (!first) throw new InputError(`The run is not paused, so it cannot ${verb}. Pause it first.`);
    return { cycle: "reason" in first ? first.cycle : (first.place?.cycle ?? null) };
  }

  private first(): Stop | Work | undefined {
    while (this.detained.peekFront()?.cancelled) this.detained.shift();
    return this.holds[0] ?? this.detained.peekFront() ?? this.limit;
  }

  /** Brings the record in line with what is held. */
  private show(): void {
    const first = this.first();
    if (first === this.shown) return;
    if (first && !this.shown && !("reason" in first) && first.scheduler.starts.pending)
      return this.showAfterStarts(first);
    this.shown = first;
    if (!first) return this.append({ t: "continue", at: now() });
    this.controls = { ...this.controls, pausing: false };
    const common = { t: "pause", at: now() } as const;
    if ("reason" in first) {
      const { reason, cycle, step, nodes = [], detail = null, task = null, value, edit, limit } = first;
      return this.append({
        ...common,
        reason,
        cycle,
        step,
        nodes,
        detail,
        value,
        task,
        limit,
        editable: Boolean(edit),
      });
    }
    const { reason = "request", detail = null } = this.intent ?? {};
    const { cycle = null, step = null, node } = first.place ?? {};
    this.append({
      ...common,
      reason,
      cycle,
      step,
      nodes: node ? [node] : [],
      detail,
      task: first.uid,
      editable: false,
    });
  }

  /** A task that was let through before the pause cannot be called back, and must not start after it shows. */
  private showAfterStarts({ scheduler }: Work): void {
    if (this.awaitingStarts) return;
    this.awaitingStarts = true;
    void scheduler.starts.after(() => {
      this.awaitingStarts = false;
      this.show();
    });
  }

  private setControls(changes: Partial<Controls>): void {
    this.controls = { ...this.controls, ...changes };
    this.append({ t: "controls", at: now(), controls: this.controls });
  }

  private needsAnswer(): InputError {
    return new InputError(
      "The run is waiting for an answer. Give it in the window, or with flowscope resume --answer.",
    );
  }
}
