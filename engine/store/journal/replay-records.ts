// What a replay writes about the record that it goes on from.
import type { Place } from "../../flow/events.ts";
import type { Stored } from "./value-reader.ts";

export type ReplayRecord<V = Stored> =
  | ChangeRecord
  | MovedRecord
  | DiscardRecord
  | UnclaimedRecord
  | SettingsRecord<V>;

/** Recorded work that no longer fits, which a replay has kept or stopped at. */
export interface Change {
  uid: string;
  /**
   * What does not fit: the work's `arguments`, an `agent`'s state, the `version` of a task inside it, a `failure`
   * inside it that was to run again, a `file` of its result that is missing, a result that is `shared` with another owner, or the `settings`.
   * With `shorter` the run has kept its earlier result, for the user to decide.
   */
  cause: "arguments" | "agent" | "version" | "failure" | "file" | "shared" | "settings" | "shorter";
  text: string;
  verdict: "kept" | "stopped";
  /** For the last two: those that were changed, each as it would be typed. */
  settings?: Record<string, string> | undefined;
  /** For `settings`: the step or uid at which a fork would put them to use. */
  forkAt?: string | undefined;
}

export interface ChangeRecord extends Change {
  t: "change";
  at: number;
  /** For `shared`: digests of the pairs of owners that are never to share again. */
  apart?: string[] | undefined;
}

/** A replay has found this work under another owner or at another place, or has asked for it after all. */
export interface MovedRecord {
  t: "moved";
  at: number;
  uid: string;
  owner: string | null;
  ordinal: number;
  place?: Place | undefined;
}

/** These outcomes stand no more. */
export interface DiscardRecord {
  t: "discard";
  at: number;
  uids: string[];
  /** For a cycle among them, the first step to run again. With none it starts from its input. */
  steps: Record<string, number>;
  /** For an agent, how many of the actions that changed its state still stand. */
  agents: Record<string, number>;
}

/** Recorded work that was not asked for when its owner's code ran again. */
export interface UnclaimedRecord {
  t: "unclaimed";
  at: number;
  uids: string[];
  /** It lists all of the run's, and the result follows. */
  final?: true | undefined;
  /** The result that follows replaces one that more work went into. */
  shorter?: true | undefined;
}

/** The settings of this start changed nothing, so the run has these again. */
export interface SettingsRecord<V = Stored> {
  t: "settings";
  at: number;
  settings: V;
  args: V;
}
