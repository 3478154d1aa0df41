import type { WorkRow } from "./rows.ts";
import type { Stored } from "../journal/value-reader.ts";
import { mapChildren, tagged, unshare, type Encoded } from "../../values/encoded.ts";
import type { RunData } from "./rows.ts";

/** A stored value, ready for `preview`, `inspect`, `diff` and `toJson`. */
export function readable({ values }: Pick<RunData, "values">, stored: Stored): Encoded {
  return unshare(values.get(stored));
}

/** The work whose result a future among the arguments stands for. Undefined while it has none, or has another by now. */
export function sourceOf({ tables }: RunData, row: WorkRow, index: number): WorkRow | undefined {
  const source = tables.get("work", row.dependencies[index] ?? "");
  if (source?.state !== "done") return undefined;
  const ranAgain = source.kind !== "block" && (source.finished ?? 0) > (row.finished ?? Infinity);
  return row.superseded && ranAgain ? undefined : source;
}

/** The arguments as the work got them: a future among them is replaced by its result, once it has one. */
export function readableArguments(data: RunData, row: WorkRow): Encoded {
  const fill = (node: Encoded): Encoded => {
    const tag = tagged(node);
    if (tag?.$ !== "future") return mapChildren(node, fill);
    const source = sourceOf(data, row, tag.index);
    return source
      ? readable(data, source.result)
      : { $: "opaque", text: `[result of ${row.dependencies[tag.index]}]` };
  };
  const args = readable(data, row.args);
  return row.dependencies.length > 0 ? fill(args) : args;
}
