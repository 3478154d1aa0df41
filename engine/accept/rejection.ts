import { registerClass } from "../values/classes.ts";
import { formatPath, type PathPart } from "../values/path.ts";

export interface Attempt<T = unknown> {
  /** Undefined when making the proposal was itself rejected. */
  readonly value: T | undefined;
  /** The name of the check; null for the accepted attempt. */
  readonly rejectedBy: string | null;
  readonly reason: string | null;
}

/** Throw it from a check, or from `produce`, to turn a proposal down. Any other error is a failure. */
export class Rejected extends Error {
  override readonly name = "Rejected";
  /** The name to record in place of the check's own. */
  readonly check: string | undefined;

  constructor(
    readonly reason: string,
    { check }: { check?: string } = {},
  ) {
    super(reason);
    this.check = check;
  }
}
registerClass(Rejected);

/** Every attempt was rejected, and there was no fallback. */
export class NotAccepted<T = unknown> extends Error {
  override readonly name = "NotAccepted";

  constructor(
    decision: string,
    readonly attempts: readonly Attempt<T>[],
  ) {
    const reasons = attempts.map(({ rejectedBy, reason }) => `${rejectedBy}: ${reason}`).join("; ");
    super(
      `No proposal for "${decision}" was accepted (${reasons}). Allow more attempts, or give a fallback.`,
    );
  }
}
registerClass(NotAccepted);

export interface Rejection {
  rejectedBy: string;
  reason: string;
}

interface Issue {
  path?: PathPart[];
  message: string;
}

/** Nothing for an error that is a failure. `check` is undefined for an error of `produce`. */
export function rejectionIn(error: unknown, check: string | undefined): Rejection | undefined {
  if (error instanceof Rejected)
    return { rejectedBy: error.check ?? check ?? "produce", reason: error.reason };
  // By shape, since it may come from any copy of zod, on any thread. pydantic's arrives in the same shape.
  const { name, issues, pythonClass } = (error ?? {}) as {
    name?: unknown;
    issues?: Issue[];
    pythonClass?: unknown;
  };
  const ofSchema = /^\$?ZodError$/.test(String(name)) || String(pythonClass).startsWith("pydantic_core");
  if (!ofSchema || !Array.isArray(issues)) return undefined;
  const lines = issues.map(({ path = [], message }) =>
    path.length > 0 ? `${formatPath("", path)}: ${message}` : message,
  );
  return { rejectedBy: check ?? "schema", reason: lines.join("; ") };
}
