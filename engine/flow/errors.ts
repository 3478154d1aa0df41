import { registerClass } from "../values/classes.ts";

export { messageOf } from "../values/thrown-message.ts";

export type TaskFailedCode = "exit" | "timeout" | "walltime" | "lost_worker" | "submission" | "dependency";

/** A failure that is not the task's own exception. */
export class TaskFailed extends Error {
  override readonly name = "TaskFailed";
  /** For code `exit`: how the program ended, and the end of what it wrote to stderr. */
  declare readonly exitCode?: number | null;
  declare readonly signal?: string | null;
  declare readonly stderr?: string;

  constructor(
    readonly code: TaskFailedCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
registerClass(TaskFailed);

export function timeoutError(title: string, timeoutMs: number): TaskFailed {
  const message = `The ${title} took more than its ${timeoutMs} ms. Raise its timeoutMs if it needs longer.`;
  return new TaskFailed("timeout", message);
}

export class AbortError extends Error {
  override readonly name = "AbortError";
}
registerClass(AbortError);

const origins = new WeakMap<object, string[]>();

/** Remembers which work an error came out of, so that a resume knows what ended the run. */
export function noteOrigin(error: unknown, ...uids: string[]): void {
  if (typeof error === "object" && error !== null) origins.set(error, uids);
}

/** The uids whose failures are this error or among its causes. */
export function originsOf(error: unknown, seen = new Set<unknown>()): string[] {
  if (typeof error !== "object" || error === null || seen.has(error)) return [];
  seen.add(error);
  const origin = origins.get(error);
  if (origin !== undefined) return origin;
  const { cause, errors } = error as { cause?: unknown; errors?: unknown };
  return [cause, ...(Array.isArray(errors) ? errors : [])].flatMap((inner) => originsOf(inner, seen));
}

/** Tests for what libraries throw to steer and not to fail. A block lets those through and ends well. */
export const controlFlow: ((thrown: unknown) => boolean)[] = [];
