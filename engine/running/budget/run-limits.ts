import { limitsInForce } from "../../loading/limits.ts";
import type { LimitChanges, Limits, LimitsRecord, MetersRecord } from "../../store/journal/budget-records.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import { now } from "../../system/clock.ts";
import { Budget, type BudgetListener } from "./budget.ts";
import type { AccountSite } from "./account.ts";

export interface LimitOptions {
  declared: Limits;
  given: LimitChanges;
}

interface Run extends BudgetListener, AccountSite {
  /** All that its journal holds so far. */
  records(): Iterable<JournalRecord<unknown>>;
  append(record: LimitsRecord | MetersRecord): void;
}

/** Which limits a run has. Its `Budget` is made when it first has any. */
export class RunLimits {
  budget: Budget | undefined;
  private readonly declared: Limits;
  private given: LimitChanges = {};

  /** Throws if they are refused, and writes nothing before `begin`. */
  constructor(
    private readonly run: Run,
    { declared, given }: LimitOptions,
  ) {
    this.declared = declared;
    this.adopt(given);
  }

  begin(): void {
    this.budget?.open();
    if (this.budget || Object.keys(this.given).length > 0) this.announce();
  }

  /** Also reads the prices again. */
  change(changes: LimitChanges): void {
    const had = this.budget;
    this.adopt({ ...this.given, ...changes });
    if (!had) this.budget?.open();
    this.announce();
  }

  private adopt(given: LimitChanges): void {
    const limits = limitsInForce(this.declared, given);
    if (this.budget || Object.keys(limits).length > 0) {
      const budget = this.budget ?? new Budget(this.run, this.run.records(), this.run);
      budget.setLimits(limits);
      this.budget = budget;
    }
    this.given = given;
  }

  private announce(): void {
    const { declared, given } = this;
    this.run.append({ t: "limits", at: now(), limits: limitsInForce(declared, given), given });
    this.budget?.review(true);
  }
}
