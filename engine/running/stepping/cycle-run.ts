import type { DrawnGraph } from "../../graphs/driver.ts";
import type { Replay } from "../../identity/replay.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { RunStores } from "../graph-stores/run-stores.ts";
import type { Stepper } from "./stepper.ts";
import type { Budget } from "../budget/budget.ts";

/** What the cycles of one run share. */
export interface CycleRun {
  readonly stepper: Stepper;
  readonly stores: RunStores;
  readonly budget: Budget | undefined;
  readonly history: Replay | undefined;
  append(record: JournalRecord<Encoded>): void;
  /** Steps are counted across the run. */
  nextStep(): number;
  drawn(cycle: number, graph: DrawnGraph): void;
  /** Called before each top-level step. Before a fork's first, it gives the edits that were asked for. */
  reachFork(cycle: number): Record<string, unknown> | undefined;
}
