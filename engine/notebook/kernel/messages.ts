// What the host and a kernel tell each other. Each message is a line of JSON on a pipe of its own,
// so that stdout and stderr stay the user's.
import type { Output } from "../document/document.ts";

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
  /** With `waitForRuns`, runs in progress may end first. */
  | { t: "quit"; waitForRuns: boolean };

export interface Variable {
  name: string;
  type: string;
  preview: string;
  cell: string;
}

export type KernelEvent =
  | { t: "output"; cell: string; output: Output }
  /** The executions whose variables this one reads. It comes again when a module cell is linked anew. */
  | { t: "uses"; count: number; uses: number[] }
  | { t: "done"; failed: boolean; variables: Variable[] }
  /** The kernel is not stuck, and what the cell started is being stopped. */
  | { t: "stopping" }
  | { t: "runs"; inProgress: number };
