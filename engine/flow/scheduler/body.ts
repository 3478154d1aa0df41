import { awakeTimeout } from "../../system/awake-clock.ts";
import { GRACE_MS } from "../backend.ts";
import { originsOf } from "../errors.ts";
import { unpack } from "../future.ts";
import type { Held } from "../scope.ts";
import type { Owner } from "./owner.ts";

/** An owner's code that runs on the campaign's thread, where it cannot be stopped, only no longer waited for. */
export class Body {
  private settle: ((held: Held) => void) | undefined;
  private clearGrace: (() => void) | undefined;

  constructor(private readonly owner: Owner) {}

  /** Runs the code, and waits for all that it started. */
  async run(code: () => unknown): Promise<Held> {
    const { owner } = this;
    const { children } = owner;
    const held = await new Promise<Held>((resolve) => {
      this.settle = resolve;
      new Promise((returned) => returned(code())).then(
        (value) => resolve({ thrown: false, value }),
        (value: unknown) => resolve({ thrown: true, value }),
      );
    });
    this.settle = undefined;
    this.clearGrace?.();
    if (held.thrown && !owner.cancelled && children.busy) children.recordFailing(originsOf(held.value));
    if (children.busy) await new Promise<void>((resolve) => children.whenIdle(resolve));
    owner.ended = true;
    if (owner.cancelled) return { thrown: true, value: owner.abortError() };
    const unseen = held.thrown ? undefined : children.takeUnseenFailure();
    return unseen?.outcome ? unpack(unseen.outcome, unseen.uid, owner.scheduler.run.dir) : held;
  }

  /** Goes on as if the code had thrown `error`. What it has started is still waited for. */
  abandon(error: unknown): void {
    this.settle?.({ thrown: true, value: error });
  }

  abandonAfterGrace(): void {
    if (this.settle) this.clearGrace = awakeTimeout(() => this.abandon(this.owner.abortError()), GRACE_MS);
  }
}
