import type { Stored } from "./value-reader.ts";
import type { LimitStop } from "./budget-records.ts";

export type PauseReason =
  | "start"
  | "request"
  | "step"
  | "breakpoint"
  | "rejection"
  | "failure"
  | "question"
  | "limit";

export interface PausePoint {
  reason: PauseReason;
  cycle: number | null;
  step: number | null;
  /** The nodes that are about to start, or that asked or failed. */
  nodes: string[];
  /** The uid of the task that is about to start. */
  task: string | null;
  /** The state can be edited only between the steps of a top-level graph. */
  editable: boolean;
  /** Such as which check rejected a proposal. */
  detail: string | null;
  limit?: LimitStop | undefined;
}

export interface PauseRecord<V = Stored> extends PausePoint {
  t: "pause";
  at: number;
  /** An array of the questions, or a failed step's error. */
  value?: V | undefined;
}

export interface ContinueRecord {
  t: "continue";
  at: number;
}

export interface Breakpoint {
  node: string;
  /** A JavaScript expression over the state's keys, such as `uncertainty < 0.5`. */
  condition?: string | undefined;
}

export interface Controls {
  breakpoints: Breakpoint[];
  pauseOnRejection: boolean;
  pauseOnFailure: boolean;
  /** A pause has been asked for, and the run has not yet come to a place where it can. */
  pausing: boolean;
}

export const NO_CONTROLS: Controls = {
  breakpoints: [],
  pauseOnRejection: false,
  pauseOnFailure: false,
  pausing: false,
};

export interface ControlsRecord {
  t: "controls";
  at: number;
  controls: Controls;
}

/** The keys of the state that were replaced before a step. */
export interface EditRecord<V = Stored> {
  t: "edit";
  at: number;
  step: number;
  value: V;
  /** The same as they were given, before the schema's transforms. Absent in format 1. */
  args?: V | undefined;
}

/** The `code` of the error that says why an edit cannot be made. */
export const EDIT_REFUSED = "EDIT_REFUSED";

export interface ForkOrigin {
  parent: string;
  /** The first step that is the fork's own; null in a campaign with no graph. */
  step: number | null;
  /** The component at which it was forked, if it was at one. */
  uid: string | null;
}

/** Where a fork's own records begin. `value` holds the edits that it makes before its first step. */
export interface ForkRecord<V = Stored> {
  t: "fork";
  at: number;
  value: V;
}

/** What a fork's header has beside its origin. */
export interface ForkHeader {
  /** The cycles that were under way beside the one that was forked. Its edits are not for them. */
  cyclesBeside?: number[] | undefined;
}
