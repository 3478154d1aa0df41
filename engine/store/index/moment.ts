import { InputError } from "../../system/input-error.ts";
import type { JournalRecord } from "../journal/records.ts";

/** Gives how many of these records come before a moment, or undefined if it is not among them. */
export type Moment = (records: JournalRecord[]) => number | undefined;

/** `ID/8` is a run just before its step 8, and `ID/task.000012` is just before that work was submitted. */
export function parseRunName(name: string): { id: string; moment: Moment | undefined } {
  const [id = "", ...rest] = name.split("/");
  if (rest.length === 0) return { id, moment: undefined };
  const at = rest.join("/");
  if (!/^([a-z]+\.)?\d+$/.test(at)) throw new InputError(`"${at}" is neither a step's number nor a uid.`);
  const moment: Moment = (records) => {
    const position = records.findIndex((record) =>
      record.t === "step" ? record.step === Number(at) : record.t === "submit" && record.uid === at,
    );
    if (position < 0) return undefined;
    // A step's own record holds the state that it starts from.
    return records[position]?.t === "step" ? position + 1 : position;
  };
  return { id, moment };
}
