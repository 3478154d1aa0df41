// What every start must hold to.
import { isDeepStrictEqual } from "node:util";
import type { Execution } from "./lab.ts";
import { caughtFailures, changedWork, type Outcome } from "./outcome.ts";
import { bugOf, partsOf, type Program } from "./program.ts";
import type { StartOptions } from "./start.ts";

export class Violation extends Error {
  constructor(
    readonly property: string,
    detail: string,
  ) {
    super(`${property}: ${detail}`);
  }
}

export interface Circumstances extends Pick<StartOptions, "onChange" | "retryFailed"> {
  program: Program;
  /** Nothing was changed since the run began, or since it was last done with no changed work named. */
  unchanged: boolean;
  cancelled: boolean;
  /** Its process was killed, so it may have ended in any way. */
  killed: boolean;
  /** The journal cannot tell the last failure from one that the campaign has lived through. */
  unheardFailure: boolean;
  /** The settings have changed since the run began. */
  newSettings: boolean;
  /** A router reads a setting that has changed, and the engine can only give notice of that. */
  hiddenSetting: boolean;
  /** The finished tasks that ran again. */
  repeated: Execution[];
  /** The result of the start before, if that was done with no changed work named. */
  earlierResult: unknown;
}

function forbid(property: string, found: string[]): void {
  if (found.length > 0) throw new Violation(property, found.join("; "));
}

export function checkStart(outcome: Outcome, circumstances: Circumstances): void {
  if (!circumstances.killed) checkEnding(outcome, circumstances);
  checkChanges(outcome, circumstances);
  checkFailures(outcome, circumstances);
  const { unchanged, repeated } = circumstances;
  const needless = repeated.filter(({ volatile }) => unchanged || !volatile);
  forbid(
    "a finished task ran again",
    needless.map(({ uid, identity }) => `${uid} ${identity}`),
  );
}

function checkEnding(
  { status, error = "" }: Outcome,
  { program, cancelled, unheardFailure }: Circumstances,
): void {
  if (["done", "paused", "stopped"].includes(status) || (status === "cancelled" && cancelled)) return;
  // LangGraph puts the errors of nodes that fail side by side into one, and so does a task group.
  const several = /^(Multiple errors occurred|unhandled errors in a TaskGroup)/.test(error);
  const name = /^bug in (\w+)$/.exec(error)?.[1];
  if (!name && !several)
    throw new Violation("the run ended for no fault of its program", `${status} ${error}`);
  if (
    !unheardFailure &&
    !partsOf(program.body).some((part) => bugOf(part) && (several || part.name === name))
  )
    throw new Violation("a mended bug came back", error);
}

function checkChanges(outcome: Outcome, { unchanged, newSettings, onChange }: Circumstances): void {
  const { status, changes, error = "" } = outcome;
  const texts = (listed: Outcome["changes"]) => listed.map(({ uid, text }) => `${uid} ${text}`);
  const work = changedWork(outcome);
  const unfounded = changes.filter(({ cause }) => (cause === "settings" ? !newSettings : unchanged));
  forbid("a change was named where there is none", texts(unfounded));
  if (onChange === "stop" && status === "done") forbid("--on-change stop went past a change", texts(work));
  if (status !== "stopped") return;
  if (onChange === "keep" || onChange === "rerun")
    throw new Violation(`--on-change ${onChange} stopped`, error);
  if (!work.some(({ verdict }) => verdict === "stopped"))
    throw new Violation("a stop named no change", error);
}

function checkFailures({ result, executions }: Outcome, { retryFailed, earlierResult }: Circumstances): void {
  const open = (value: unknown) =>
    caughtFailures(value).flatMap(({ failed, enclosed }) => (enclosed ? [] : [failed]));
  const ran = (call: string) => executions.some((execution) => execution.call === call);
  if (retryFailed)
    return forbid(
      "--retry-failed left a failure",
      open(result).filter((call) => !ran(call)),
    );
  // Under another owner it is another call.
  const direct = (call: string) => executions.some(({ identity }) => identity === `/${call}`);
  forbid("a failure that the campaign lived through ran again", open(earlierResult).filter(direct));
}

/** Whether a run that is done must equal a fresh one. Otherwise it has warned that it may not. */
export function mustEqual(outcome: Outcome, { onChange, hiddenSetting }: Circumstances): boolean {
  if (hiddenSetting && outcome.changes.some(({ cause }) => cause === "settings")) return false;
  return onChange === "rerun" || changedWork(outcome).length === 0;
}

export function checkResult({ result }: Outcome, oracle: Outcome): void {
  const property = "the result is silently wrong";
  if (oracle.status !== "done")
    throw new Violation(property, `it is done, and a fresh run fails: ${oracle.error}`);
  if (!isDeepStrictEqual(result, oracle.result))
    throw new Violation(property, difference(result, oracle.result, "result"));
}

function difference(actual: any, expected: any, path: string): string {
  const alike =
    [actual, expected].every((value) => value instanceof Object) && actual.length === expected.length;
  const key = alike
    ? Object.keys(expected).find((one) => !isDeepStrictEqual(actual[one], expected[one]))
    : undefined;
  if (key !== undefined) return difference(actual[key], expected[key], `${path}.${key}`);
  return `${path} is ${JSON.stringify(actual)}, and a fresh run gives ${JSON.stringify(expected)}`;
}
