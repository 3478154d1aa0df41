// Values between a run and a client in another language. They pass as they are encoded, since JavaScript's own
// types would lose some of them: a float that is whole, for one.
import { encode } from "../values/encode.ts";
import { mapChildren, tagged, type Encoded, type Entries } from "../values/encoded.ts";
import { VALUE_LIMITS } from "../values/limits.ts";
import { verbatim } from "../values/python-origins.ts";
import type { ValueReader } from "./run-rows.ts";

/** One whole value in a reply. `arrivals` are the values of the futures in it. */
export class RemoteValue {
  constructor(
    readonly node: Encoded,
    readonly arrivals?: Encoded[],
  ) {}
}

export const readEncoded: ValueReader = ({ values }, stored, arrivals) =>
  new RemoteValue(
    stored === undefined ? null : values.get(stored),
    arrivals?.map((arrival) => values.get(arrival)),
  );

/** For what a row holds as JavaScript's own, and JSON may not carry. */
export function remoteValue(value: unknown): RemoteValue {
  return new RemoteValue(encode(value, { lenient: true }));
}

/** Each value numbers its shared objects from 0, and they are to be parts of one. So each gets a range of its own. */
export function fromEntries(entries: Entries): Record<string, unknown> {
  return Object.fromEntries(
    entries.map(([key, node], index) => [key, verbatim(renumber(node, (index + 1) * VALUE_LIMITS.elements))]),
  );
}

function renumber(node: Encoded, offset: number): Encoded {
  const tag = tagged(node);
  if (tag?.$ === "ref") return { ...tag, id: tag.id + offset };
  if (tag?.$ === "shared") return { ...tag, id: tag.id + offset, value: renumber(tag.value, offset) };
  return mapChildren(node, (child) => renumber(child, offset));
}
