// What the identity of work is made from. `engine/identity/keys` computes it, and the scheduler only carries it.
import type { Encoded } from "../values/encoded.ts";
import type { WorkKind } from "./events.ts";

export type Version = string | number | undefined;

export interface Fingerprint {
  /** A digest of the arguments, with their classes and the order of their keys. */
  args: string;
  /** For a task or an action, a digest that the order of keys does not change. Absent without classes. */
  classes?: string | undefined;
  /** For an agent or a cycle. A task's is in its key. */
  version?: Version;
  /** For a cycle, a digest for each path such as `context.metal`. The values may be secrets, so are not kept. */
  config?: Record<string, string> | undefined;
  /** For a cycle on a thread, the execution of the cycle whose state it goes on from. */
  after?: { uid: string; execution: number } | undefined;
}

/** All that the identity of a piece of work is made from, apart from its owner and its place. */
export interface Call {
  kind: WorkKind;
  name: string;
  /** What its key is made from. */
  label: string;
  fingerprint: Fingerprint | undefined;
  args: Encoded;
  /** A task's. */
  version?: Version;
  /** For an action, its agent's uid. */
  service?: string | undefined;
  dependencies: readonly Dependency[];
}

export interface Dependency {
  readonly uid: string;
  readonly key: string;
}
