import { now } from "../../system/clock.ts";
import type { Slot } from "../backend.ts";
import type { Fingerprint } from "../call.ts";
import { AbortError } from "../errors.ts";
import type { Place, Placement, WorkKind, WorkState } from "../events.ts";
import { describe } from "../future.ts";
import type { Claim, PastEnding, PastWork } from "../past.ts";
import type { Outcome, Ticket } from "../scope.ts";
import { Children } from "./children.ts";
import type { Owner } from "./owner.ts";
import type { Scheduler } from "./scheduler.ts";
import { WorkRecord, type Ending, type SubmitFields } from "./work-record.ts";
import { WorkResult } from "./work-result.ts";

/** Who a piece of work is, and what is known of it already. */
export interface Identity {
  readonly uid: string;
  readonly key: string;
  readonly name: string;
  readonly owner: Owner;
  readonly depth: number;
  readonly place: Place | undefined;
  readonly span: string | undefined;
  readonly fingerprint: Fingerprint | undefined;
  readonly past: PastWork | undefined;
  readonly claim: Claim | undefined;
}

/** What other work may have to wait for. */
export interface Blocker {
  readonly kind: WorkKind | "tick";
  readonly title: string;
  blockers(): Blocker[];
}

/**
 * Submitted work, from its submission to the release of its outcome. It joins four parts: who it is (`identity`),
 * what the journal has (`record`), what its future shows (`result`) and what it has started (`children`).
 */
export abstract class Work implements Owner, Ticket {
  abstract readonly kind: WorkKind;
  readonly scheduler: Scheduler;
  readonly record: WorkRecord;
  readonly result = new WorkResult();
  cancelled = false;
  /** It takes no more children. */
  ended = false;
  /** `children`, if anything has asked for them. Most tasks start nothing, and are the lighter for it. */
  childrenIfAny: Children | undefined;

  constructor(readonly identity: Identity) {
    this.scheduler = identity.owner.scheduler;
    this.record = new WorkRecord(this, identity.past);
  }

  abstract submission(): SubmitFields;

  /** What cancelling does beyond cancelling the children. */
  protected abstract stop(): void;

  get uid(): string {
    return this.identity.uid;
  }

  get key(): string {
    return this.identity.key;
  }

  get name(): string {
    return this.identity.name;
  }

  get owner(): Owner {
    return this.identity.owner;
  }

  get depth(): number {
    return this.identity.depth;
  }

  get place(): Place | undefined {
    return this.identity.place;
  }

  get claim(): Claim | undefined {
    return this.identity.claim;
  }

  get state(): WorkState {
    return this.result.state;
  }

  get outcome(): Outcome | undefined {
    return this.result.outcome;
  }

  get children(): Children {
    this.childrenIfAny ??= new Children(this);
    return this.childrenIfAny;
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
  blockers(): Blocker[] {
    return this.children.unfinished();
  }

  watch(listener: (outcome: Outcome) => void): void {
    this.result.observed = true;
    this.owner.children.markSeen(this);
    this.result.listen(listener);
  }

  onChange(listener: () => void): void {
    this.result.onChange = listener;
  }

  cancel(): void {
    if (this.cancelled || this.ended) return;
    this.cancelled = true;
    this.childrenIfAny?.ownerCancelled();
    this.stop();
  }

  abortError(): AbortError {
    return new AbortError(`The ${this.title} was cancelled.`);
  }

  markPlaced(execution: number, placement: Placement): void {
    this.record.placed(execution, placement);
    if (placement.reason !== null) this.result.become("pending");
  }

  markStarted(execution: number, worker?: string, slot?: Slot, at = now(), cpus?: number): void {
    this.record.start(execution, worker, slot, at, cpus);
    this.result.become("running");
  }

  fail(error: unknown, ending?: Ending): void {
    this.finish({ state: "failed", value: describe(error, this.scheduler.run.dir) }, ending);
  }

  finishCancelled(ending?: Ending): void {
    this.finish({ state: "cancelled", value: describe(this.abortError()) }, ending);
  }

  /** Records the outcome, and releases it once the record is written. */
  finish(outcome: Outcome, ending: Ending = {}): void {
    if (this.record.finished) return;
    const { scheduler } = this;
    this.ended = true;
    this.record.end(outcome, ending, scheduler.settlement.group);
    scheduler.settlement.add(() => this.release(scheduler.breakage ?? outcome));
  }

  /** `runAnew` is for an outcome that turns out, when its turn comes, not to stand. */
  replay(ending: PastEnding, runAnew: () => void): void {
    const { record, claim } = this;
    this.ended = true;
    record.finished = true;
    record.reused = !claim?.revocable;
    this.scheduler.settlement.replay(ending, () => {
      record.reused = claim?.confirm() ?? true;
      if (record.reused) return this.release(ending);
      this.ended = false;
      record.finished = false;
      record.recorded = undefined;
      runAnew();
    });
  }

  protected release(outcome: Outcome): void {
    if (this.outcome || this.halted) return;
    const siblings = this.owner.children;
    if (siblings.known) this.result.turn = this.scheduler.settlement.mark();
    this.claim?.released();
    this.result.release(outcome, () => siblings.remove(this));
  }
}
