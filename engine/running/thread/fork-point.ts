// Finds where a fork parts from its parent, in one reading of the parent's journal that keeps no record of a task.
import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import type { ForkHeader, ForkOrigin } from "../../store/journal/control-records.ts";
import { openJournal } from "../../store/journal/journal-file.ts";
import type { HeaderRecord, JournalRecord, TurnRecord } from "../../store/journal/records.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import { unshare, type EncodedObject } from "../../values/encoded.ts";

/** The `code` of the error of a fork that ended before it came to its point. */
export const FORK_POINT_MISSED = "FORK_POINT_MISSED";

export interface ForkRequest {
  /** The parent's folder. */
  parent: string;
  /** A step's number or a component's uid. */
  at: number | string;
  /** The keys of the state that the fork edits. */
  keys: string[];
}

export interface ForkPoint extends ForkHeader {
  parent: string;
  origin: ForkOrigin;
  header: HeaderRecord;
  /** The fork shares the parent's records whose lines end at this offset or before. */
  through: number;
  /** The cycle whose first step is forked. It begins afresh, so that changed settings reach its input. */
  restarted: number | undefined;
  /** The edits that the parent made before the same step, which the shared records stop short of. */
  inherited: EncodedObject;
  /** Those of a conversation, up to the one that is forked. A rerun may have come after later ones were sent. */
  turns: TurnRecord[];
}

type Cut = Pick<ForkPoint, "through" | "restarted"> & { step: number | null };

export function findForkPoint({ parent, at, keys }: ForkRequest): ForkPoint {
  const id = path.basename(parent);
  const search = new Search(parent, at);
  const { step, through, restarted } = search.cut ?? afterLastStep(search, at, id);
  for (const key of keys) {
    if (step === null)
      throw new InputError(`${at} is not inside a graph, so there is no state to edit there.`);
    if (!search.keys.has(key))
      throw new InputError(`The state has no key "${key}". Its keys are ${[...search.keys].join(", ")}.`);
  }
  const forked = step === null ? undefined : search.cycleOfStep.get(step);
  const beside =
    forked === undefined ? [] : [...search.openCycles.values()].filter((cycle) => cycle !== forked);
  return {
    parent,
    origin: { parent: id, step, uid: typeof at === "string" ? at : null },
    header: search.header,
    through,
    restarted,
    inherited: search.edits,
    turns: search.turns.filter(({ number }) => number <= search.turn),
    cyclesBeside: beside.length > 0 ? beside : undefined,
  };
}

/** The one fork point that has no record of its own: the step that would follow the parent's last. */
function afterLastStep({ lastState, lastCycleEnd }: Search, at: number | string, id: string): Cut {
  if (typeof at === "string") {
    throw new InputError(
      `Run ${id} has no component "${at}". Give a step's number, or a uid from flowscope show ${id}.`,
    );
  }
  if (!lastState) throw new InputError(`Run ${id} has finished no step. Fork it at a task's uid instead.`);
  const count = lastState.step + 1;
  if (at !== count)
    throw new InputError(`Run ${id} has no step ${at}. Fork it at a step from 0 to ${count}.`);
  return { step: at, through: Math.max(lastState.end, lastCycleEnd), restarted: undefined };
}

class Search {
  header!: HeaderRecord;
  /** Just before the first record of the step or the component. */
  cut: Cut | undefined;
  /** Of the state, in all of the run's graphs. */
  readonly keys = new Set<string>();
  readonly cycleOfStep = new Map<number, number>();
  /** By uid, the numbers of the cycles that are under way at the cut. */
  readonly openCycles = new Map<string, number>();
  readonly edits: EncodedObject = {};
  lastState: { step: number; end: number } | undefined;
  lastCycleEnd = 0;
  readonly turns: TurnRecord[] = [];
  /** The place on its thread, from 1, of the campaign's latest cycle before the cut. */
  turn = 1;
  private readonly turnOfCycle = new Map<string, number>();
  private readonly values: ValueStore;

  constructor(
    dir: string,
    private readonly at: number | string,
  ) {
    this.values = new ValueStore(dir);
    const reader = openJournal(dir, {
      types: ["run", "graph", "step", "state", "edit", "submit", "end", "turn"],
    });
    for (let chunk = reader.next(); chunk; chunk = reader.next()) {
      const { records, ends } = chunk;
      records.forEach((record, index) => this.read(record, ends[index] as number));
    }
  }

  private read(record: JournalRecord, end: number): void {
    switch (record.t) {
      case "run":
        this.header ??= record;
        return;
      case "graph":
        for (const key of record.drawing?.keys ?? []) this.keys.add(key);
        return;
      case "step": {
        const { step, cycle } = record;
        if (this.cycleOfStep.has(step)) return;
        if (step === this.at) {
          const begun = [...this.cycleOfStep.values()].includes(cycle);
          this.cut = { step, through: end - 1, restarted: begun ? undefined : cycle };
        }
        this.cycleOfStep.set(step, cycle);
        return;
      }
      case "state":
        this.lastState = { step: record.step, end };
        return;
      case "edit":
        if (record.step === this.at)
          Object.assign(this.edits, unshare(this.values.get(record.args ?? record.value)));
        return;
      case "turn":
        if (!this.cut) this.turns.push(record);
        return;
      case "submit":
        if (!this.cut && record.kind === "cycle" && record.owner === null) {
          this.turn = (this.turnOfCycle.get(record.fingerprint?.after?.uid ?? "") ?? 0) + 1;
          this.turnOfCycle.set(record.uid, this.turn);
        }
        if (record.uid === this.at)
          this.cut ??= { step: record.place?.step ?? null, through: end - 1, restarted: undefined };
        if (!this.cut && record.kind === "cycle") this.openCycles.set(record.uid, record.place?.cycle ?? 0);
        return;
      case "end":
        if (!this.cut) this.openCycles.delete(record.uid);
        if (record.uid.startsWith("cycle.") && record.state === "done") this.lastCycleEnd = end;
        return;
      default:
    }
  }
}
