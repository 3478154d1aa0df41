import type { WorkRow } from "./rows.ts";
import type { Stored } from "../journal/value-reader.ts";
import { mapChildren, tagged, unshare, type Encoded } from "../../values/encoded.ts";
import type { RunData } from "./rows.ts";

/** A stored value, ready for `preview`, `inspect`, `diff` and `toJson`. */
export function readable({ values }: Pick<RunData, "values">, stored: Stored): Encoded {
  return unshare(values.get(stored));
}

/** The arguments as the work got them: a future among them is replaced by its result, once it has one. */
export function readableArguments(data: RunData, row: WorkRow): Encoded {
  const fill = (node: Encoded): Encoded => {
    const tag = tagged(node);
    if (tag?.$ !== "future") return mapChildren(node, fill);
    const uid = row.dependencies[tag.index] ?? "";
    const source = data.tables.get("work", uid);
    return source?.state === "done"
      ? readable(data, source.result)
      : { $: "opaque", text: `[result of ${uid}]` };
  };
  const args = readable(data, row.args);
  return row.dependencies.length > 0 ? fill(args) : args;
}
