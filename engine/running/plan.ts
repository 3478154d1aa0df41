import type { Encoded } from "../values/encoded.ts";
import type { PythonPlan } from "./python/run-python.ts";
import type { ForkRequest } from "./thread/fork-point.ts";
import type { StartRequest } from "./thread/thread-protocol.ts";
import type { TurnRequest } from "./thread/turns.ts";
import type { LimitChanges } from "../store/journal/budget-records.ts";

/** A run to be started, as plain data that another process can take. */
export interface Plan extends Omit<StartRequest, "dir">, PythonPlan {
  workspace: string;
  /** Absolute. */
  file: string;
  name?: string | undefined;
  /** The settings that a resume or a fork starts from, as they were given. */
  earlierArgs?: Encoded | undefined;
  /** The same with their defaults. */
  earlierSettings?: Encoded | undefined;
  /** Those that the user had given that run. */
  earlierLimits?: LimitChanges | undefined;
  /** The folder of the run to resume. */
  resume?: string | undefined;
  fork?: ForkPlan | undefined;
  /** For a send, and for a resume or a fork of a conversation, whose settings are changes to its latest turn. */
  turn?: TurnRequest | undefined;
}

export interface ForkPlan extends ForkRequest {
  /** An object of those keys. */
  state: Encoded;
}
