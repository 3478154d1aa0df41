import type { LiveRun } from "../../running/thread/live-run.ts";
import { now } from "../../system/clock.ts";
import { describe } from "../../flow/future.ts";
import type { StepRecord } from "../../store/journal/records.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { SavedCheckpoint } from "./checkpointer.ts";
import type { CycleStore } from "./cycle-store.ts";
import { planEdit, type EditSite } from "./edit-plan.ts";
import { checkEdit, EditRefused } from "./state-edit.ts";
import { routesOf, sourcesOf, type Source } from "./step-sources.ts";
import type { Fields } from "../../values/state-updates.ts";

/** Numbers a cycle's steps, and records the state around each, with its edits. */
export class CycleSteps {
  /** The id of the checkpoint that the current step starts from. */
  private from: string | undefined;
  /** By the id of the checkpoint that each starts from. */
  private readonly numbers = new Map<string, number>();
  private notes: string[] = [];

  constructor(
    private readonly run: LiveRun,
    private readonly cycle: number,
    private readonly store: CycleStore,
  ) {
    // Its nodes may all have ended before a crash, and then no node will tell us of the step.
    this.from = store.latest?.id;
  }

  get current(): number | undefined {
    return this.numberOf(this.from);
  }

  begin(withState: boolean): void {
    const { latest, untrackedKeys } = this.store;
    this.from = latest?.id ?? "";
    const step = this.current ?? this.run.nextStep();
    this.numbers.set(this.from, step);
    const routes = latest ? routesOf(this.sourcesOf(latest)) : [];
    const listed = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
    const record: StepRecord<Encoded> = {
      t: "step",
      at: now(),
      step,
      cycle: this.cycle,
      checkpoint: this.from,
      graphState: withState ? this.store.state() : undefined,
      routes: listed(routes),
      untracked: listed(untrackedKeys),
      notes: listed(this.notes.splice(0)),
    };
    this.run.append(record);
  }

  saved({ ns, parent }: SavedCheckpoint): void {
    const step = this.current;
    if (ns !== "" || step === undefined || parent !== this.from) return;
    this.run.append({ t: "state", at: now(), step, graphState: this.store.state() });
  }

  /** Changes nothing when it refuses. `ask` runs the routers of a node of the step before. */
  async edit(changes: Fields, ask: EditSite["ask"], isHeld: () => boolean): Promise<void> {
    const { store, current: step } = this;
    const values = await checkEdit(store.graph, changes);
    const saved = store.latest;
    if (!saved || step === undefined) return;
    const { sends, notes } = await planEdit(
      { store, step, saved, sources: this.sourcesOf(saved), ask },
      values,
    );
    // A router may take its time, and other commands are obeyed meanwhile.
    if (!isHeld()) throw new EditRefused("The run went on before the edit could be made.");
    store.replace(saved, values, sends);
    const [value, args] = [describe(values, store.dir), describe(changes, store.dir)];
    this.run.append({ t: "edit", at: now(), step, value, args });
    for (const note of notes) this.note(note);
    this.begin(true);
  }

  lost(keys: string[]): void {
    const loss = `Untracked values end with their process, so the graph goes on without ${keys.join(", ")}.`;
    this.note(`${loss} If a later node needs that, fork at a step before the node that sets it.`);
  }

  /** For the terminal now, and for the window with the next step's record. */
  private note(text: string): void {
    console.warn(text);
    this.notes.push(text);
  }

  private sourcesOf(saved: SavedCheckpoint): Source[] {
    const { graph, saver } = this.store;
    return sourcesOf(graph, saver, saved, this.numberOf(saved.parent ?? undefined) ?? null);
  }

  private numberOf(checkpoint: string | undefined): number | undefined {
    if (checkpoint === undefined) return undefined;
    return this.numbers.get(checkpoint) ?? this.run.history?.steps.get(checkpoint);
  }
}
