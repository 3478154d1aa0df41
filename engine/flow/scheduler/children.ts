import { now } from "../../system/clock.ts";
import type { Owner } from "./owner.ts";
import type { Work } from "./work.ts";

/** The work that one owner has started. Its collections are made on demand, since most tasks start nothing. */
export class Children {
  /** Every child by its key, kept only where the same code may run again and must find them. */
  known: Map<string, Work> | undefined;
  private open: Set<Work> | undefined;
  /** Those that failed with nobody looking. */
  private unseen: Set<Work> | undefined;
  private onIdle: (() => void) | undefined;

  constructor(private readonly owner: Owner) {}

  /** Whether any has yet to end. */
  get busy(): boolean {
    return Boolean(this.open?.size);
  }

  unfinished(): Work[] {
    return [...(this.open ?? [])];
  }

  add(child: Work): void {
    this.open ??= new Set();
    this.open.add(child);
  }

  remove(child: Work): void {
    if (!this.open?.delete(child)) return;
    if (child.state === "failed" && !child.result.observed) {
      this.unseen ??= new Set();
      this.unseen.add(child);
    }
    // A turn later, so that what was waiting for the child can start more.
    if (this.onIdle && !this.busy) setImmediate(() => this.checkIdle());
  }

  markSeen(child: Work): void {
    this.unseen?.delete(child);
  }

  /** The first child that failed with nobody looking. Asking clears the list. */
  takeUnseenFailure(): Work | undefined {
    const first = this.unseen?.values().next().value;
    this.unseen = undefined;
    return first;
  }

  ownerCancelled(): void {
    if (this.owner.scheduler.cancelled && this.unseen?.size)
      this.recordFailing([...this.unseen].map(({ uid }) => uid));
    this.cancel();
  }

  cancel(): void {
    // The latest first, so that no slot freed here starts one that is about to be cancelled.
    for (const child of this.unfinished().reverse()) child.cancel();
  }

  /** Names the children whose failures the owner will not survive, in case it is cut short before it ends. */
  recordFailing(causes: string[]): void {
    this.owner.scheduler.record({ t: "failing", at: now(), uid: this.owner.uid, causes });
  }

  /** Calls `then` once all have ended, which may be at once. */
  whenIdle(then: () => void): void {
    this.onIdle = then;
    this.checkIdle();
  }

  /** Lets the owner's code run failed work anew, at any depth. */
  forgetFailures(): void {
    for (const work of this.known?.values() ?? []) {
      work.result.forgotten = true;
      work.children.forgetFailures();
    }
  }

  private checkIdle(): void {
    const { onIdle } = this;
    if (!onIdle || this.busy) return;
    this.onIdle = undefined;
    onIdle();
  }
}
