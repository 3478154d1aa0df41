import type { EndEvent, SubmitEvent } from "../flow/events.ts";
import type { BeginRecord } from "../store/journal/records.ts";
import type { Stored } from "../store/journal/value-reader.ts";
import type { Fingerprint } from "../flow/call.ts";

/** One `begin` of a run, and all that was recorded until the next. */
export interface Start extends Pick<BeginRecord, "settings" | "args"> {
  format: number;
  sources: Record<string, string>;
  /** The place of its `begin` in the journal's order. */
  order: number;
  /** Starts that only went on after an interruption, with nothing known to have changed, share an epoch. */
  epoch: number;
  /** It is the parent's, in a fork. */
  inherited: boolean;
}

/** One task of each name in each start. A task's version is only in its key, which can be made again from this. */
export interface Sample {
  entry: Entry;
  args: Stored;
}

/** What a replay has made of an entry. */
export interface Use {
  /** Its code does not run, so all that was recorded inside it stands. */
  readonly whole: boolean;
  /** Its code is running. */
  readonly open: boolean;
  /** It may yet turn out not to be whole. */
  readonly revocable: boolean;
  readonly context: string;
}

/** One submission of a piece of work, and what came of it. Flat, since a long run has millions. */
export interface Entry extends Pick<
  SubmitEvent,
  "uid" | "kind" | "name" | "key" | "place" | "service" | "dependencies" | "anew"
> {
  /** Its number among its owner's calls with the same label, when it was last asked for. */
  ordinal: number;
  /** For an agent, the work that launched it, which format 1 does not say. */
  owner: string | null | undefined;
  /** The submission of its owner that it was made for. */
  parent: Entry | undefined;
  /** The tick that it lies in, at any depth. Such work is never asked for again. */
  tick: { agent: string; name: string } | undefined;
  start: Start;
  /** This and `order` are places in the journal's order. */
  submitted: number;
  /** Left out where the key says all. */
  args: Stored | undefined;
  fingerprint: Fingerprint | undefined;
  sample: Sample | undefined;
  executions: number;
  failures: number;
  spent: number;
  /** These seven are of its ending, if it has one. */
  state: EndEvent["state"] | undefined;
  value: Stored;
  group: number;
  inputs: string | undefined;
  causes: string[] | undefined;
  changedAgent: boolean;
  order: number;
  /** Why its failure or cancellation is not to be replayed. */
  again: "cancelled" | "fatal" | "surroundings" | "asked" | undefined;
  discarded: boolean;
  /** Its owner's code has run again since, and has not asked for it. */
  orphaned: boolean;
  use: Use | undefined;
}

/** How far a cycle has come. */
export interface CycleProgress {
  firstStep: number | undefined;
  lastStep: number | undefined;
  /** The paths of the nodes that have started and not ended well. They run again. */
  unfinished: Set<string>;
}

export function titleOf({ kind, name, uid }: Pick<Entry, "kind" | "name" | "uid">): string {
  return `${kind === "service" ? "agent" : kind} ${name} (${uid})`;
}

/** Whether a replay takes its outcome from the record. A block's and an agent's code runs in any case. */
export function stands({ kind, state, again, discarded }: Entry): boolean {
  return state !== undefined && !again && !discarded && kind !== "block" && kind !== "service";
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
