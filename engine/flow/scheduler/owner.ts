import { AbortError } from "../errors.ts";
import type { Place } from "../events.ts";
import type { Claim } from "../past.ts";
import { Body } from "./body.ts";
import { Children } from "./children.ts";
import type { Scheduler } from "./scheduler.ts";

/** Anything that work can be started in. It ends when its children have, and cancelling it cancels them. */
export interface Owner {
  readonly scheduler: Scheduler;
  /** Null for the run itself. */
  readonly uid: string | null;
  readonly key: string;
  readonly owner?: Owner;
  /** Set for a tick, whose `uid` is its agent's. */
  readonly tick?: string;
  readonly place?: Place | undefined;
  /** How many tasks it is nested in. Infinity under an agent. */
  readonly depth: number;
  /** In a replay, its standing with the record. */
  readonly claim?: Claim | undefined;
  readonly children: Children;
  readonly cancelled: boolean;
  ended: boolean;
  cancel(): void;
  abortError(): AbortError;
}

/** The run as an owner: of what its own code starts, or of its agents. */
export class RootOwner implements Owner {
  readonly uid = null;
  readonly children = new Children(this);
  readonly body = new Body(this);
  cancelled = false;
  ended = false;

  constructor(
    readonly scheduler: Scheduler,
    readonly key: string,
    readonly depth: number,
    readonly claim?: Claim,
  ) {}

  cancel(): void {
    if (this.cancelled || this.ended) return;
    this.cancelled = true;
    this.children.ownerCancelled();
    this.body.abandonAfterGrace();
  }

  abortError(): AbortError {
    return new AbortError("The run was cancelled.");
  }
}
