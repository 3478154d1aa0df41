import { now } from "../../system/clock.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS } from "../backend.ts";
import { AbortError, originsOf } from "../errors.ts";
import type { Place } from "../events.ts";
import { unpack } from "../future.ts";
import type { Claim } from "../past.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Held } from "../scope.ts";
import type { Work } from "./work.ts";

/** Anything that work can be started in. It ends when its children have, and cancelling it cancels them. */
export class Owner {
  readonly uid: string | null = null;
  readonly owner: Owner | undefined = undefined;
  place: Place | undefined = undefined;
  depth = 0;
  cancelled = false;
  ended = false;
  /** The children that have not ended. */
  children: Set<Work> | undefined;
  /** In a replay, its standing with the record. */
  claim: Claim | undefined;
  /** Every child, kept only where the same code may run again and must find them. */
  known: Map<string, Work> | undefined;
  private unseen: Set<Work> | undefined;
  private onIdle: (() => void) | undefined;
  private giveUp: ((held: Held) => void) | undefined;
  private clearGiveUp: (() => void) | undefined;

  constructor(
    readonly scheduler: Scheduler,
    readonly key: string,
  ) {}

  adopt(child: Work): void {
    (this.children ??= new Set()).add(child);
  }

  childEnded(child: Work): void {
    if (!this.children?.delete(child)) return;
    if (child.state === "failed" && !child.observed) (this.unseen ??= new Set()).add(child);
    // A turn later, so that what was waiting for the child can start more.
    if (this.onIdle && this.children.size === 0) setImmediate(() => this.checkIdle());
  }

  childSeen(child: Work): void {
    this.unseen?.delete(child);
  }

  cancel(): void {
    if (this.cancelled || this.ended) return;
    this.cancelled = true;
    if (this.scheduler.cancelled && this.unseen?.size)
      this.recordFailing([...this.unseen].map(({ uid }) => uid));
    this.cancelChildren();
    if (this.giveUp) this.clearGiveUp = awakeTimeout(() => this.abandon(this.abortError()), GRACE_MS);
  }

  cancelChildren(): void {
    // The latest first, so that no slot freed here starts one that is about to be cancelled.
    for (const child of [...(this.children ?? [])].reverse()) child.cancel();
  }

  abortError(): AbortError {
    return new AbortError("The run was cancelled.");
  }

  /** Stops waiting for the body, which cannot be stopped. What it has started is still waited for. */
  abandon(error: unknown): void {
    this.giveUp?.({ thrown: true, value: error });
  }

  /** Runs code on this thread as the owner's body, and waits for all that it started. */
  async supervise(body: () => unknown): Promise<Held> {
    const held = await new Promise<Held>((resolve) => {
      this.giveUp = resolve;
      new Promise((settle) => settle(body())).then(
        (value) => resolve({ thrown: false, value }),
        (value: unknown) => resolve({ thrown: true, value }),
      );
    });
    this.giveUp = undefined;
    this.clearGiveUp?.();
    if (held.thrown && !this.cancelled && this.children?.size) this.recordFailing(originsOf(held.value));
    if (this.children?.size) await new Promise<void>((resolve) => this.whenIdle(resolve));
    this.ended = true;
    if (this.cancelled) return { thrown: true, value: this.abortError() };
    const unseen = held.thrown ? undefined : this.unseenFailure();
    return unseen?.outcome ? unpack(unseen.outcome, unseen.uid, this.scheduler.run.dir) : held;
  }

  /** For a body that is about to run its failed part again. */
  async drain(): Promise<void> {
    await new Promise<void>((resolve) => this.whenIdle(resolve));
    this.unseenFailure();
    this.forgetFailures();
  }

  private forgetFailures(): void {
    for (const work of this.known?.values() ?? []) {
      work.forgotten = true;
      work.forgetFailures();
    }
  }

  private recordFailing(causes: string[]): void {
    this.scheduler.record({ t: "failing", at: now(), uid: this.uid, causes });
  }

  protected whenIdle(then: () => void): void {
    this.onIdle = then;
    this.checkIdle();
  }

  /** The first child that failed with nobody looking. Asking clears the list. */
  protected unseenFailure(): Work | undefined {
    const first = this.unseen?.values().next().value;
    this.unseen = undefined;
    return first;
  }

  private checkIdle(): void {
    const { onIdle } = this;
    if (!onIdle || this.children?.size) return;
    this.onIdle = undefined;
    onIdle();
  }
}
