import { describe } from "../future.ts";
import type { Outcome, Ticket } from "../scope.ts";

/** A call that came when there was no owner left to take it. It leaves no record. */
export class Refused implements Ticket {
  readonly uid = "";
  readonly outcome: Outcome;

  constructor(
    readonly state: "failed" | "cancelled",
    error: Error,
  ) {
    this.outcome = { state, value: describe(error) };
  }

  cancel(): void {}
}
