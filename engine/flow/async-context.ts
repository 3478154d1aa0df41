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
export interface AsyncContext {
  scope: Scope;
  /** Set inside a task, an action, and an agent's start-up and shutdown. */
  task?: { context: TaskContext; execution: number; cached?: boolean | undefined } | undefined;
  /** The OpenTelemetry context and its span, once the code has entered one of its own. */
  trace?: { context: unknown; span: string | undefined } | undefined;
}

export const asyncContext = new AsyncLocalStorage<AsyncContext | undefined>();

/** A notebook's kernel sets `context`, so that work which a cell starts outside any run gets one. */
export const standIn: { context?: () => AsyncContext | undefined } = {};

/** The context in which new work is started. */
export function startingContext(): AsyncContext | undefined {
  return asyncContext.getStore() ?? standIn.context?.();
}

export function outsideRun(what: string): Error {
  return new Error(
    `${what} was called outside a run. Call it from a campaign's run function, from a graph that Flowscope runs, or inside flow.run(), and not from a file's top level.`,
  );
}

export function requireContext(what: string): AsyncContext {
  const ambient = startingContext();
  if (!ambient) throw outsideRun(what);
  return ambient;
}
