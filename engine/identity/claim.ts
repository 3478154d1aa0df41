import type { Anew, Place } from "../flow/events.ts";
import type { Claim, PastEnding, Turn } from "../flow/past.ts";
import type { Outcome } from "../flow/scope.ts";
import type { Call } from "../flow/call.ts";
import type { Entry, Use } from "./entry.ts";
import { contextWithin } from "./recorded-calls.ts";
import type { Replay } from "./replay.ts";

/**
 * What some code has been given, as the latest place in the journal's order: under an agent's uid for changes to
 * that agent, and under each kind of `Anew`. What has happened in this replay itself is at `Infinity`.
 */
export type Seen = ReadonlyMap<string, number>;

const NOTHING: Seen = new Map();
const NONE: never[] = [];

/** One call in a replay, with what came before it in its owners' code. */
export class ReplayClaim implements Claim, Use {
  readonly executions: number;
  readonly failures: number;
  readonly spent: number;
  ending: PastEnding | undefined;
  anew: Anew | undefined;
  kept: Claim["kept"];
  turn: Turn | undefined;
  sharesKey = false;
  revocable = false;
  /** Whether its calls may take work that was recorded for an owner with other arguments. */
  borrows: boolean;
  /** The recorded actions that stand with it, itself included. */
  actions: Entry[] = NONE;
  /** Its code may still make calls. */
  running = true;
  private cancelled = false;
  private readonly inherited: Seen;
  private own: Seen = NOTHING;
  private knownContext: string | undefined;

  constructor(
    private readonly replay: Replay,
    readonly caller: ReplayClaim | undefined,
    readonly call: Pick<Call, "kind" | "name" | "service" | "fingerprint">,
    readonly place: Place | undefined,
    readonly uid: string,
    readonly key: string,
    readonly entry: Entry | undefined,
  ) {
    this.executions = entry?.executions ?? 0;
    this.failures = entry?.failures ?? 0;
    this.spent = entry?.spent ?? 0;
    this.borrows = caller?.borrows ?? true;
    this.inherited = call.kind === "service" ? NOTHING : (caller?.seen ?? NOTHING);
  }

  /** Worked out on demand: most calls own nothing, and never need it. The run's own code has none. */
  get context(): string {
    const { call, caller } = this;
    if (call.kind === "service") this.knownContext ??= contextWithin("", call);
    this.knownContext ??= caller ? contextWithin(caller.context, call) : "";
    return this.knownContext;
  }

  /** What was cancelled before and is cancelled again has done what it did, though its code may not have run. */
  get whole(): boolean {
    return this.ending !== undefined || this.cancelled;
  }

  get open(): boolean {
    return this.running && !this.ending && !this.turn;
  }

  /** A block goes on in step with its owner. Any other work runs at its own pace, and knows only what it was told. */
  get seen(): Seen {
    return merged(this.call.kind === "block" ? (this.caller?.seen ?? NOTHING) : this.inherited, this.own);
  }

  /** Whether it is the doing of an agent's start-up, timers or shutdown. */
  get byAgent(): boolean {
    return this.call.kind === "service" || this.caller?.byAgent === true;
  }

  see(what: string, order: number): void {
    if (order > (this.own.get(what) ?? -1)) this.own = new Map(this.own).set(what, order);
  }

  match(call: Call, key: string, place: Place | undefined): Claim {
    return this.replay.matcher.match(this, call, key, place);
  }

  confirm(): boolean {
    if (this.actions.length > 0) this.replay.agents.confirm(this);
    this.turn = undefined;
    this.revocable = false;
    if (this.entry?.discarded) this.decline("replaced");
    return this.ending !== undefined;
  }

  decline(anew: Anew = "retried"): void {
    this.ending = undefined;
    this.anew = anew;
  }

  acting(): void {
    this.replay.agents.acting(this);
  }

  ended(state: Outcome["state"], changedAgent: boolean): void {
    const { call, entry, replay } = this;
    this.running = false;
    this.cancelled = state === "cancelled" && call.kind !== "block";
    if (state === "cancelled" || call.kind === "block" || call.kind === "service") return;
    if (changedAgent) replay.agents.changed(this);
    if (!this.byAgent) replay.ran++;
    if (entry && call.kind !== "cycle") replay.codeEnded(entry, undefined, state === "done");
  }

  released(): void {
    const { caller, entry, ending, call } = this;
    if (this.anew) this.see(this.anew, ending?.order ?? Infinity);
    const cutShort = entry && !ending && !this.anew && (call.kind === "task" || call.kind === "action");
    if (cutShort) this.replay.agents.caughtUp = true;
    if (caller && call.kind !== "service") caller.own = merged(caller.own, this.own);
  }
}

function merged(a: Seen, b: Seen): Seen {
  if (a.size === 0) return b;
  const later = b.size === 0 ? NONE : [...b].filter(([what, order]) => order > (a.get(what) ?? -1));
  return later.length === 0 ? a : new Map([...a, ...later]);
}
