import { InputError } from "../../system/input-error.ts";
import { boundaryOfStep } from "./indexer.ts";
import type { Snapshot } from "./snapshot.ts";

/** `ID/8` is a run just before its step 8, and `ID/task.000012` is just before that work was submitted. */
export function parseRunName(name: string): { id: string; moment: string | undefined } {
  const [id = "", ...rest] = name.split("/");
  if (rest.length === 0) return { id, moment: undefined };
  const moment = rest.join("/");
  if (!/^([a-z]+\.)?\d+$/.test(moment))
    throw new InputError(`"${moment}" is neither a step's number nor a uid.`);
  return { id, moment };
}

/** Where in the journal a moment is, or undefined if the run has not come to it. A uid's may be no boundary yet. */
export function positionOf(present: Snapshot, moment: string): number | undefined {
  const { database } = present;
  const position = moment.includes(".")
    ? database.select<{ seq: number }>("SELECT seq FROM work WHERE uid = ? LIMIT 1", moment)[0]?.seq
    : boundaryOfStep(database, Number(moment));
  return position !== undefined && position <= present.position ? position : undefined;
}
