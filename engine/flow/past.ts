import type { Encoded } from "../values/encoded.ts";
import type { WorkKind } from "./events.ts";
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
  ending?: PastEnding | undefined;
}

export interface PastEnding extends Outcome {
  group: number;
  /** Its place among all endings. */
  order: number;
  inputs: string | undefined;
}

export interface PastService {
  key: string;
  name: string;
  backend: string | undefined;
  agent: { file: string; name: string } | undefined;
  args: Encoded;
  /** The values of the dependencies among `args`. */
  arrivals: Encoded[];
  agentState: Encoded | undefined;
}

/** What replay needs of a run's record. */
export interface Past {
  readonly groups: number;
  readonly highest: Readonly<Record<WorkKind, number>>;
  /** For each metric, the step after its highest. */
  readonly nextSteps: ReadonlyMap<string, number>;
  claim(key: string): PastWork | undefined;
  service(uid: string): PastService | undefined;
  /** Hears that an action which really ran has changed this agent's state. */
  agentChanged(uid: string): void;
  metric(key: string): { step: number; value: Encoded } | undefined;
}
