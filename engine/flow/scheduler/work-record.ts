import { now } from "../../system/clock.ts";
import type { Slot } from "../backend.ts";
import type { EndEvent, Placement, SubmitEvent } from "../events.ts";
import type { PastEnding, PastWork } from "../past.ts";
import type { Outcome } from "../scope.ts";
import type { Work } from "./work.ts";

/** The fields of a `submit` record that depend on the kind of work. */
export type SubmitFields = Pick<
  SubmitEvent,
  | "args"
  | "version"
  | "parameters"
  | "backend"
  | "dependencies"
  | "service"
  | "agent"
  | "command"
  | "runtime"
  | "caller"
>;
export type Ending = Partial<Pick<EndEvent, "at" | "agentState" | "causes" | "inputs">>;

/** What the journal has of one piece of work, and the writer of its records. */
export class WorkRecord {
  /** The counts that `Progress` describes. */
  executions: number;
  failures: number;
  spent: number;
  /** The outcome of an earlier process, which a replay may use. */
  recorded: PastEnding | undefined;
  /** It has an outcome, new or replayed, although that may not be released yet. */
  finished = false;
  /** The outcome is the recorded one. */
  reused = false;
  private submitted = false;

  constructor(
    private readonly work: Work,
    past: PastWork | undefined,
  ) {
    this.recorded = past?.ending;
    this.executions = past?.executions ?? 0;
    this.failures = past?.failures ?? 0;
    this.spent = past?.spent ?? 0;
  }

  /** Counts a start, and gives its number. */
  nextExecution(): number {
    this.executions++;
    return this.executions;
  }

  /** Written once, and not for work whose outcome is replayed: its record stands. */
  submit(): void {
    if (this.submitted) return;
    this.submitted = true;
    const { identity, kind, scheduler } = this.work;
    const { uid, name, key, span, place, claim } = identity;
    const own = this.work.submission();
    const { backend, dependencies, service, agent, command, runtime, caller, parameters, version } = own;
    const { args, fingerprint } = claim?.kept ?? { args: own.args, fingerprint: identity.fingerprint };
    const anew = claim?.anew;
    const { uid: owner, tick } = identity.owner;
    // oxfmt-ignore
    scheduler.record(
      { t: "submit", at: now(), uid, kind, name, key, fingerprint, anew, owner, caller, tick, args, span, place, backend, dependencies, service, agent, command, runtime, parameters, version },
    );
  }

  placed(execution: number, placement: Placement): void {
    const { scheduler, uid } = this.work;
    scheduler.record({ t: "placed", at: now(), uid, execution, ...placement });
  }

  start(
    execution: number,
    worker: string | undefined,
    held: Slot | undefined,
    at: number,
    asked?: number,
  ): void {
    const { scheduler, uid } = this.work;
    const slots = held && held.cpus > 1 ? held.cpus : undefined;
    const attempt = this.failures + 1;
    const cpus = asked === (slots ?? 1) ? undefined : asked;
    scheduler.record({ t: "start", at, uid, attempt, execution, slot: held?.lane, slots, worker, cpus });
  }

  end({ state, value }: Outcome, ending: Ending, group?: number): void {
    const { scheduler, uid, claim } = this.work;
    this.finished = true;
    // Cancelled while replay was still deciding about it: the earlier result is worth more than this ending.
    if (!this.submitted && this.recorded && state === "cancelled") return claim?.ended(state, false);
    this.submit();
    claim?.ended(state, ending.agentState !== undefined);
    const { at = now(), agentState, causes, inputs } = ending;
    scheduler.record({ t: "end", at, uid, state, value, group, agentState, causes, inputs });
  }
}
