import { encode } from "../../values/encode.ts";
import { UNDEFINED, type Encoded } from "../../values/encoded.ts";
import { controlFlow, originsOf } from "../errors.ts";
import { describe } from "../future.ts";
import type { Held, Outcome } from "../scope.ts";
import { Body } from "./body.ts";
import type { SubmitFields } from "./work-record.ts";
import { Work, type Identity } from "./work.ts";

/** Code on the campaign's thread that owns what it starts. Replay runs a block again, and not a finished cycle. */
export class BlockWork extends Work {
  /** For a body that can be told to stop. */
  onCancel: (() => void) | undefined;
  private readonly body = new Body(this);

  constructor(
    readonly kind: "block" | "cycle",
    identity: Identity,
    private readonly args: Encoded,
  ) {
    super(identity);
  }

  override get stands(): boolean {
    return this.kind === "cycle" && super.stands;
  }

  begin(body: () => unknown): void {
    const { claim } = this;
    const { recorded } = this.record;
    if (recorded) return this.replay(recorded, () => this.start(body));
    if (!claim?.turn) return this.start(body);
    this.scheduler.settlement.replay(claim.turn, () => {
      claim.confirm();
      this.start(body);
    });
  }

  /** For a body that is about to run its failed part again. */
  async drain(): Promise<void> {
    await new Promise<void>((resolve) => this.children.whenIdle(resolve));
    this.children.takeUnseenFailure();
    this.children.forgetFailures();
  }

  private start(body: () => unknown): void {
    if (this.halted) return;
    this.record.submit();
    if (this.cancelled || this.owner.cancelled) {
      this.cancelled = true;
      return this.finishCancelled();
    }
    this.markStarted(this.record.nextExecution());
    // Its code may keep this thread, which is also the journal's.
    this.scheduler.recorder.flush();
    void this.body.run(body).then((held) => this.close(held));
  }

  submission(): SubmitFields {
    return { args: this.args };
  }

  protected stop(): void {
    this.body.abandonAfterGrace();
    this.onCancel?.();
  }

  private close(held: Held): void {
    const outcome = this.outcomeOf(held);
    const causes = outcome.state === "failed" ? originsOf(held.value) : undefined;
    if (this.kind === "cycle") {
      this.children.known = undefined;
      return this.finish(outcome, { causes });
    }
    // Not in a group: a block runs again on replay, so it must end as soon after its tasks as it did then.
    this.record.end(outcome, { causes });
    this.release(outcome);
  }

  private outcomeOf(held: Held): Outcome {
    const { dir } = this.scheduler.run;
    const { thrown, value } = held;
    if (this.cancelled) return { state: "cancelled", value: describe(value), held };
    if (thrown && controlFlow.some((test) => test(value))) return { state: "done", value: UNDEFINED, held };
    if (thrown) return { state: "failed", value: describe(value, dir), held };
    if (this.kind === "block") return { state: "done", value: describe(value, dir), held };
    try {
      return { state: "done", value: encode(value, { dir, label: "output" }), held };
    } catch (error) {
      return this.outcomeOf({ thrown: true, value: error });
    }
  }
}
