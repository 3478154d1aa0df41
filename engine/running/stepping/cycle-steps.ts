import { now } from "../../system/clock.ts";
import type { AppliedEdit, CycleListener, GraphState, StepStart } from "../../graphs/driver.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { CycleRun } from "./cycle-run.ts";

/** Numbers a cycle's steps, and records its checkpoints and the state around each step, with its edits. */
export class CycleSteps {
  /** The top-level graph's, as the driver last told it. */
  state: GraphState = {};
  /** All that the top-level graph declares. */
  keys: string[] = [];
  private untracked: string[] = [];
  /** The id of the checkpoint that the current step starts from, and that of the one before it. */
  private from: string | undefined;
  private parent: string | undefined;
  /** By the id of the checkpoint that each starts from. */
  private readonly numbers = new Map<string, number>();
  private readonly notes: string[] = [];

  constructor(
    private readonly run: CycleRun,
    private readonly uid: string,
    private readonly cycle: number,
  ) {}

  get current(): number | undefined {
    return this.numberOf(this.from);
  }

  /** The keys that have no value yet. An untracked one may have a value that is not told. */
  get unset(): string[] {
    return this.keys.filter((key) => !Object.hasOwn(this.state, key) && !this.untracked.includes(key));
  }

  /** The step that led to the current one; null before the cycle's first. */
  get previous(): number | null {
    return this.numberOf(this.parent) ?? null;
  }

  /** A crash may have come after a step's last node and before its checkpoint. No node then begins that step again. */
  restored(checkpoint: string | undefined): void {
    this.from = checkpoint;
  }

  begin({ checkpoint, parent, state, routes, untracked }: StepStart): void {
    this.from = checkpoint;
    this.parent = parent ?? undefined;
    this.state = state ?? this.state;
    this.untracked = untracked;
    const step = this.current ?? this.run.nextStep();
    this.numbers.set(checkpoint, step);
    this.run.append({
      t: "step",
      at: now(),
      step,
      cycle: this.cycle,
      checkpoint,
      graphState: state,
      routes: unlessEmpty(routes.map((route) => ({ ...route, step: this.previous }))),
      untracked: unlessEmpty(untracked),
      notes: unlessEmpty(this.notes.splice(0)),
    });
  }

  checkpointSaved(...[value, after]: Parameters<CycleListener["checkpointSaved"]>): void {
    this.run.append({ t: "checkpoint", at: now(), thread: this.uid, value });
    if (!after) return;
    this.state = after.state;
    const step = this.current;
    if (step !== undefined && after.checkpoint === this.from)
      this.run.append({ t: "state", at: now(), step, graphState: after.state });
  }

  writesSaved(value: Encoded): void {
    this.run.append({ t: "writes", at: now(), thread: this.uid, value });
  }

  /** Its records are appended together, so that a kill cannot leave an edited checkpoint with no record of the edit. */
  edited(step: number, args: Encoded, { checkpoint, values, notes, start }: AppliedEdit): void {
    this.checkpointSaved(checkpoint);
    this.run.append({ t: "edit", at: now(), step, value: values, args });
    for (const note of notes) this.note(note);
    this.begin(start);
  }

  /** For the terminal now, and for the window with the next step's record. */
  note(text: string): void {
    console.warn(text);
    this.notes.push(text);
  }

  private numberOf(checkpoint: string | undefined): number | undefined {
    if (checkpoint === undefined) return undefined;
    return this.numbers.get(checkpoint) ?? this.run.history?.steps.get(checkpoint);
  }
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
