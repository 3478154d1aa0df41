import type { WorkKind, WorkState } from "../../flow/events.ts";
import type { AttemptRow } from "../../store/projection/rows.ts";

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
