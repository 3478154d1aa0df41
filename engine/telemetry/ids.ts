import { hash, randomBytes } from "node:crypto";
import type { Scope } from "../flow/scope.ts";

export function freshId(): string {
  return randomBytes(8).toString("hex");
}

/** Replay gives the same id again, so what it records a second time replaces the first. Nothing in other code. */
export function stableId(scope: Scope | undefined, label: string): string | undefined {
  const key = scope?.stableId(label);
  return key === undefined ? undefined : hash("sha256", key).slice(0, 16);
}
