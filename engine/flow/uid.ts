import type { WorkKind } from "./events.ts";

const KINDS: WorkKind[] = ["task", "block", "service", "action", "cycle"];

/** Numbers start at 1 for each kind, so cycle 0 is `cycle.000001`. */
export function uidOf(kind: WorkKind, number: number): string {
  return `${kind}.${String(number).padStart(6, "0")}`;
}

export function parseUid(uid: string): { kind: WorkKind; number: number } {
  const [kind, number] = uid.split(".");
  return { kind: kind as WorkKind, number: Number(number) };
}

/** Derived and not stored, so a replayed component keeps its span id for free. Null is the run itself. */
export function spanIdOf(prefix: string, uid: string | null): string {
  if (uid === null) return `${prefix}f00000000`;
  const { kind, number } = parseUid(uid);
  return `${prefix}${KINDS.indexOf(kind)}${number.toString(16).padStart(8, "0")}`;
}
