import { InputError } from "../../input-error.ts";
import type { RunData } from "../../runs/run-record.ts";
import { readable, readableArguments } from "../../runs/work-values.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { ValueRef } from "../protocol.ts";

export function valueAt(data: RunData, ref: ValueRef): Encoded {
  if (ref.of === "run") return readable(data, data.run[ref.part]);
  if (ref.of === "work") {
    const row = found(data.tables.get("work", ref.uid));
    return ref.part === "args" ? readableArguments(data, row) : readable(data, found(row[ref.part]));
  }
  const { attempts, fallback } = found(data.tables.get("decisions", ref.id));
  const proposal = attempts.find(({ attempt }) => attempt === ref.attempt)?.value;
  return readable(data, found(ref.attempt === null ? fallback : proposal));
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new InputError("This run has not recorded that value.");
  return value;
}
