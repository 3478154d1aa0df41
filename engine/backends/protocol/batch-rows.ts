// The tasks of a batch travel as rows, which cost half as much to send as objects do.
import type { CodeRef } from "../../flow/events.ts";
import type { BatchRow, PortableJob } from "./messages.ts";

export function toRow({ uid, name, attempt, execution, args, arrivals, code }: PortableJob): BatchRow {
  const { name: definition, ordinal } = code as CodeRef;
  return [uid, name, attempt, execution, args, arrivals, definition, ordinal];
}

/** `first` is the job that the batch came with, whose runtime and module its tasks share. */
export function fromRow(row: BatchRow, first: PortableJob): PortableJob {
  const [uid, name, attempt, execution, args, arrivals, definition, ordinal] = row;
  const { runtime, module } = first.code as CodeRef;
  const code = { runtime, module, name: definition, ordinal };
  return { type: "task", uid, name, attempt, execution, args, arrivals, code };
}
