// What the host and a kernel tell each other. Each message is a line of JSON on a pipe of its own,
// so that stdout and stderr stay the user's.
import type { MimeBundle, Output } from "../document/document.ts";

export const COMMANDS_FD = 3;
export const EVENTS_FD = 4;

export interface CellRequest {
  /** Counts this kernel's executions, from 1. */
  count: number;
  cell: string;
  /** Its number in the notebook, for errors. */
  position: number;
  source: string;
}

export type KernelCommand =
  | ({ t: "run" } & CellRequest)
  | { t: "interrupt" }
  /** The answer to a `prompt`. */
  | { t: "input"; text: string }
  /** With `waitForRuns`, runs in progress may end first. */
  | { t: "quit"; waitForRuns: boolean };

export interface Variable {
  name: string;
  type: string;
  preview: string;
  cell: string;
}

export interface Prompt {
  text: string;
  password: boolean;
}

export type KernelEvent =
  /** `display` names it for an `update`. With `replace`, it takes the place of all that the cell shows. */
  | { t: "output"; cell: string; output: Output; display?: string | undefined; replace?: boolean }
  | { t: "update"; display: string; data: MimeBundle; metadata: Record<string, unknown> }
  | { t: "clear"; cell: string }
  /** The cell waits for a line from its user. */
  | ({ t: "prompt" } & Prompt)
  /** What this execution gave is not what its code would give now, although no cell that it read has changed. */
  | { t: "outdated"; count: number; why: "stale" | "old run" }
  /** The executions whose variables this one reads. It comes again when a module cell is linked anew. */
  | { t: "uses"; count: number; uses: number[] }
  | { t: "done"; failed: boolean; variables: Variable[]; removed?: string[] }
  /** The kernel is not stuck, and what the cell started is being stopped. */
  | { t: "stopping" }
  | { t: "runs"; inProgress: number };
