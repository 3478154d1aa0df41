import { now } from "../../system/clock.ts";
import type { Fingerprint } from "../call.ts";
import { AbortError } from "../errors.ts";
import type { EndEvent, Place, Placement, SubmitEvent, WorkKind, WorkState } from "../events.ts";
import { describe } from "../future.ts";
import { Owner } from "./owner.ts";
import type { Claim, PastEnding, PastWork, Progress, Turn } from "../past.ts";
import type { Outcome, Ticket } from "../scope.ts";
import type { Lease } from "./slots.ts";

/** Who a piece of work is, and what is known of it already. */
export interface Identity {
  uid: string;
  key: string;
  name: string;
  owner: Owner;
  place: Place | undefined;
  span: string | undefined;
  fingerprint: Fingerprint | undefined;
  past: PastWork | undefined;
  claim: Claim | undefined;
}

export type Submission = Omit<
  SubmitEvent,
  "t" | "at" | "uid" | "kind" | "name" | "key" | "owner" | "span" | "place" | "fingerprint" | "anew"
>;
export type Ending = Partial<Pick<EndEvent, "at" | "agentState" | "causes" | "inputs">>;

type Listener = (outcome: Outcome) => void;

/** Submitted work, from its submission to the release of its outcome. */
export abstract class Work extends Owner implements Ticket, Progress {
  abstract readonly kind: WorkKind;
  override readonly uid: string;
  override readonly owner: Owner;
  readonly name: string;
  state: WorkState = "pending";
  /** Set when it is released, which is after it is recorded. */
  outcome: Outcome | undefined;
  observed = false;
  reused = false;
  /** Its step is being tried again, so its failure does not stand. */
  forgotten = false;
  /** When it was released. Kept only where its owner's code may run again. */
  turn: Turn | undefined;
  executions: number;
  failures: number;
  spent: number;
  /** For a worker's copy of the future. */
  onChange: (() => void) | undefined;
  protected recorded: PastEnding | undefined;
  private readonly fingerprint: Fingerprint | undefined;
  private readonly span: string | undefined;
  private announced = false;
  private finished = false;
  /** Most work has one, and an array would weigh as much as that does. */
  private listeners: Listener | Listener[] | undefined;

  constructor({ uid, key, name, owner, place, span, fingerprint, past, claim }: Identity) {
    super(owner.scheduler, key);
    this.uid = uid;
    this.name = name;
    this.owner = owner;
    this.place = place;
    this.span = span;
    this.fingerprint = fingerprint;
    this.claim = claim;
    this.depth = owner.depth;
    this.recorded = past?.ending;
    this.executions = past?.executions ?? 0;
    this.failures = past?.failures ?? 0;
    this.spent = past?.spent ?? 0;
  }

  /** `task simulate (task.000003)` */
  get title(): string {
    return `${this.kind} ${this.name} (${this.uid})`;
  }

  /** Whether a new attempt of its owner gets this outcome again, and does not run it anew. */
  get stands(): boolean {
    return !this.cancelled && this.state !== "failed";
  }

  /** Once a replay has stopped nothing goes on, but for what agents do as they shut down. */
  get halted(): boolean {
    return this.scheduler.halted && this.owner.depth !== Infinity;
  }

  /** The work that must end before this can. */
  blockers(): Iterable<Work> {
    return this.children ?? [];
  }

  watch(listener: Listener): void {
    this.observed = true;
    this.owner.childSeen(this);
    if (this.outcome) listener(this.outcome);
    else if (Array.isArray(this.listeners)) this.listeners.push(listener);
    else this.listeners = this.listeners ? [this.listeners, listener] : listener;
  }

  override cancel(): void {
    if (this.cancelled || this.finished || this.ended) return;
    super.cancel();
    this.stop();
  }

  override abortError(): AbortError {
    return new AbortError(`The ${this.title} was cancelled.`);
  }

  /** What cancelling does beyond cancelling the children. */
  protected abstract stop(): void;

  protected abstract submission(): Submission;

  protected get over(): boolean {
    return this.finished;
  }

  /** Not done for work whose outcome is replayed: its record stands. */
  protected announce(): void {
    if (this.announced) return;
    this.announced = true;
    const { uid, kind, name, key, span, place } = this;
    const own = this.submission();
    const { backend, dependencies, service, agent, command, caller } = own;
    const { args, fingerprint } = this.claim?.kept ?? { args: own.args, fingerprint: this.fingerprint };
    const anew = this.claim?.anew;
    const owner = this.owner.uid;
    // oxfmt-ignore
    this.scheduler.record(
      { t: "submit", at: now(), uid, kind, name, key, fingerprint, anew, owner, caller, args, span, place, backend, dependencies, service, agent, command },
    );
  }

  markPlaced(execution: number, placement: Placement): void {
    this.scheduler.record({ t: "placed", at: now(), uid: this.uid, execution, ...placement });
    if (placement.reason !== null) this.become("pending");
  }

  protected markStarted(execution: number, worker?: string, lease?: Lease, at = now()): void {
    const slot = lease?.lane;
    const slots = lease && lease.cpus > 1 ? lease.cpus : undefined;
    const attempt = this.failures + 1;
    this.scheduler.record({ t: "start", at, uid: this.uid, attempt, execution, slot, slots, worker });
    this.become("running");
  }

  protected become(state: WorkState): void {
    this.state = state;
    this.onChange?.();
  }

  protected fail(error: unknown, ending?: Ending): void {
    this.finish({ state: "failed", value: describe(error, this.scheduler.run.dir) }, ending);
  }

  protected finishCancelled(ending?: Ending): void {
    this.finish({ state: "cancelled", value: describe(this.abortError()) }, ending);
  }

  /** Records the outcome, and releases it once the record is written. */
  protected finish(outcome: Outcome, ending: Ending = {}): void {
    if (this.finished) return;
    const { scheduler } = this;
    this.recordEnd(outcome, ending, scheduler.settlement.group);
    scheduler.settlement.add(() => this.release(scheduler.breakage ?? outcome));
  }

  protected recordEnd({ state, value }: Outcome, ending: Ending, group?: number): void {
    this.finished = this.ended = true;
    // Cancelled while replay was still deciding about it: the earlier result is worth more than this ending.
    if (!this.announced && this.recorded && state === "cancelled") return this.claim?.ended(state, false);
    this.announce();
    this.claim?.ended(state, ending.agentState !== undefined);
    const { at = now(), agentState, causes, inputs } = ending;
    this.scheduler.record({ t: "end", at, uid: this.uid, state, value, group, agentState, causes, inputs });
  }

  /** `runAnew` is for an outcome that turns out, when its turn comes, not to stand. */
  protected replay(ending: PastEnding, runAnew: () => void): void {
    this.finished = this.ended = true;
    this.reused = !this.claim?.revocable;
    this.scheduler.settlement.replay(ending, () => {
      this.reused = this.claim?.confirm() ?? true;
      if (this.reused) return this.release(ending);
      this.finished = this.ended = false;
      this.recorded = undefined;
      runAnew();
    });
  }

  protected release(outcome: Outcome): void {
    if (this.outcome || this.halted) return;
    const { listeners } = this;
    if (this.owner.known) this.turn = this.scheduler.settlement.mark();
    this.claim?.released();
    this.outcome = outcome;
    this.listeners = undefined;
    this.become(outcome.state);
    this.owner.childEnded(this);
    if (!Array.isArray(listeners)) listeners?.(outcome);
    else for (const listener of listeners) listener(outcome);
  }
}
