import { AsyncLocalStorage } from "node:async_hooks";
import type { Scope } from "./scope.ts";

export interface TaskContext {
  readonly uid: string;
  /** From 1. */
  readonly attempt: number;
  /** Aborts on cancellation and on timeout. */
  readonly signal: AbortSignal;
  /** A folder for this attempt alone. */
  readonly dir: string;
}

/** What follows users' code across `await`. */
export interface Frame {
  scope: Scope;
  /** Set inside a task, an action, and an agent's start-up and shutdown. */
  task?: { context: TaskContext; execution: number } | undefined;
  /** The OpenTelemetry context and its span, once the code has entered one of its own. */
  trace?: { context: unknown; span: string | undefined } | undefined;
}

export const frames = new AsyncLocalStorage<Frame | undefined>();

/** A notebook's kernel sets `frame`, so that work which a cell starts outside any run gets one. */
export const standIn: { frame?: () => Frame | undefined } = {};

/** The frame in which new work is started. */
export function startingFrame(): Frame | undefined {
  return frames.getStore() ?? standIn.frame?.();
}

export function outsideRun(what: string): Error {
  return new Error(
    `${what} was called outside a run. Call it from a campaign's run function, or inside flow.run().`,
  );
}

export function requireFrame(what: string): Frame {
  const frame = startingFrame();
  if (!frame) throw outsideRun(what);
  return frame;
}
