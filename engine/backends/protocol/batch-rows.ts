// The tasks of a batch travel as rows, which cost half as much to send as objects do.
import type { CodeRef } from "../../flow/events.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { BatchRow, PortableJob } from "./messages.ts";

/** Roughly, in characters. */
const MAX_SMALL_SIZE = 2048;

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

/** Whether a value is short, and holds no bytes. */
export function isSmall(value: Encoded): boolean {
  return roomLeft(value, MAX_SMALL_SIZE) >= 0;
}

/** It stops once the room is used up, so a huge value costs no more than a small one. */
function roomLeft(node: Encoded, room: number): number {
  if (typeof node === "string") return room - node.length;
  if (typeof node !== "object" || node === null) return room - 8;
  if (node instanceof Uint8Array) return -1;
  let left = room - 8;
  for (const child of Array.isArray(node) ? node : Object.values(node)) {
    if (left < 0) break;
    left = roomLeft(child, left);
  }
  return left;
}
