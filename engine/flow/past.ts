// What the scheduler asks of a replay. `engine/identity` gives the answers.
import type { Call, Fingerprint } from "./call.ts";
import type { Encoded } from "../values/encoded.ts";
import type { Anew, Place, WorkKind, Runtime } from "./events.ts";
import type { Outcome } from "./scope.ts";

/** How far a piece of work got before, in an earlier process or in an earlier attempt of its owner. */
export interface Progress {
  uid: string;
  executions: number;
  /** Attempts that ended in failure. One that was cut short is not among them. */
  failures: number;
  /** Those of them that count against its `maxAttempts` now. */
  spent: number;
}

export interface PastWork extends Progress {
  /** Absent when it is to run again. */
  readonly ending?: PastEnding | undefined;
}

/** When an outcome was released. */
export interface Turn {
  group: number;
  /** Its place among all endings. */
  order: number;
}

export interface PastEnding extends Outcome, Turn {
  inputs: string | undefined;
}

/** The standing with the record of one call in a replay, whether that call is recorded or new. */
export interface Claim extends PastWork {
  readonly key: string;
  /** Other recorded work had this key first. */
  readonly sharesKey: boolean;
  readonly anew: Anew | undefined;
  /** For work that is kept although its arguments have changed: those that it was made with. */
  readonly kept: { args: Encoded; fingerprint: Fingerprint | undefined } | undefined;
  /** Whether `confirm` may say no. */
  readonly revocable: boolean;
  /** For an unfinished cycle that has called agents: when to `confirm`, before it goes on. */
  readonly turn: Turn | undefined;
  /** For a call made by this work's code. */
  match(call: Call, key: string, place: Place | undefined): Claim;
  /** Whether the recorded outcome stands, now that all which ended before it has been released. */
  confirm(): boolean;
  /** The recorded outcome is not used, since what it depends on has run anew. */
  decline(): void;
  /** An action is about to join its agent's queue. */
  acting(): void;
  /** It has really run. */
  ended(state: Outcome["state"], changedAgent: boolean): void;
  released(): void;
}

export interface PastService {
  key: string;
  name: string;
  backend: string | undefined;
  agent: { file: string; name: string; gpus?: number | undefined } | undefined;
  runtime: Runtime | undefined;
  fingerprint: Fingerprint | undefined;
  caller: string | null | undefined;
  args: Encoded;
  /** The values of the dependencies among `args`. */
  arrivals: Encoded[];
  agentState: Encoded | undefined;
  claim: Claim;
}

export interface Past {
  readonly groups: number;
  readonly highest: Readonly<Record<WorkKind, number>>;
  /** For each metric, the step after its highest. */
  readonly nextSteps: ReadonlyMap<string, number>;
  /** That of the run's own code. */
  readonly root: Claim;
  /** Whether the replay has come to the end of its record. */
  readonly caughtUp: boolean;
  /** The agents with loops that kept work has launched, and nothing launches again. Nothing if there can be none. */
  dormantAgents(): string[] | undefined;
  service(uid: string): PastService | undefined;
  metric(key: string): { step: number; value: Encoded } | undefined;
}
