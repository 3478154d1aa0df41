// A resume that runs a cycle anew leaves the old steps in the record, and gives the new ones later numbers.
import { uidOf } from "../../flow/uid.ts";
import type { RunData, StepRow } from "./rows.ts";

type Tables = RunData["tables"];
type Step = number | null | undefined;

/** The steps that led to the run's outcome. */
export function currentSteps(tables: Tables): StepRow[] {
  return tables
    .all("steps")
    .filter(
      ({ cycle, discarded }) => !discarded && !tables.get("work", uidOf("cycle", cycle + 1))?.superseded,
    );
}

export function isDiscarded(tables: Pick<Tables, "get">, step: Step): boolean {
  return step != null && tables.get("steps", String(step))?.discarded === true;
}

/** Whether a span or a decision still counts. A task's does while the task does, since a new step may reuse it. */
export function isCurrent(tables: Tables, owner: string | null, step: Step): boolean {
  const row = owner === null ? undefined : tables.get("work", owner);
  return !row?.superseded && !(row?.kind === "cycle" && isDiscarded(tables, step));
}
