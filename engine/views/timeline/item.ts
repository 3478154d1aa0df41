import type { WorkKind, WorkState } from "../../flow/events.ts";
import type { AttemptRow, WorkRow } from "../../store/projection/rows.ts";

export type ItemKind = WorkKind | "run" | "span" | "node";

export type Attempt = Pick<AttemptRow, "started" | "finished" | "delayMs">;

/** A piece of work, a span or a node's run, cut down to what a scan over a million of them needs. */
export class Item {
  parent: Item | undefined;
  /** By start, once the trace has settled. */
  children: Item[] | undefined;
  state: WorkState = "running";
  /** For work, when it was submitted. */
  start = 0;
  /** Infinity while it goes on. */
  end = Infinity;
  /** When its first attempt started. */
  begun = Infinity;
  /** Kept only where `begun` and `end` do not tell the whole story. */
  attempts: Attempt[] | undefined;
  dependencies: string[] | undefined;
  backend: string | null = null;
  /** For an action, its agent's uid. */
  service: string | null = null;
  cycle: number | null = null;
  node: string | null = null;
  /** How many of its bars are final. */
  drawn = 0;
  /** Where each bar is in its track, for as long as it may change. A resume takes up even what has failed. */
  bars: number[] | undefined;

  constructor(
    /** A uid, a span's id, or for a node's run the node. */
    readonly id: string,
    readonly kind: ItemKind,
    public name: string,
  ) {}
}

/** Has what the lists of work filter and sort by, so that they read whole rows only for the page in sight. */
export class WorkItem extends Item {
  /** Its place in the order of submission. */
  position = 0;
  /** Work with another hash has another key. */
  keyHash = 0;
  owner: string | null = null;
  /** The span around it, when that is not its owner's. */
  span: string | null = null;
  step: number | null = null;
  starts = 0;
  /** Over the attempts that have ended. */
  ran = 0;
  /** Other work's failure led to its own. */
  caused = false;
  /** The names and messages of its errors, in lower case. */
  errors = "";
  /** The row itself, or the position under which the database has it. */
  row: WorkRow | number = 0;
}

export function hashOfKey(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) & 0x3fffffff;
  return hash;
}
