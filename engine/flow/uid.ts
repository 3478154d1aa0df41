import type { WorkKind } from "./events.ts";

const KINDS: WorkKind[] = ["task", "block", "service", "action", "cycle"];

/** Numbers start at 1 for each kind, so cycle 0 is `cycle.000001`. */
export function uidOf(kind: WorkKind, number: number): string {
  return `${kind}.${String(number).padStart(6, "0")}`;
}

export function parseUid(uid: string): { kind: WorkKind; number: number } {
  const dot = uid.indexOf(".");
  return { kind: uid.slice(0, dot) as WorkKind, number: Number(uid.slice(dot + 1)) };
}

/** Derived and not stored, so a replayed component keeps its span id for free. Null is the run itself. */
export function spanIdOf(prefix: string, uid: string | null): string {
  if (uid === null) return `${prefix}f00000000`;
  const { kind, number } = parseUid(uid);
  return `${prefix}${KINDS.indexOf(kind)}${number.toString(16).padStart(8, "0")}`;
}

/** The inverse of `spanIdOf`, for an id that has the run's prefix. */
export function uidOfSpan(id: string): string | undefined {
  const kind = KINDS[Number(id.at(-9))];
  return kind && uidOf(kind, parseInt(id.slice(-8), 16));
}
