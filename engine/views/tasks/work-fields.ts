import type { RunData, WorkRow } from "../../store/projection/rows.ts";
import { readable, readableArguments } from "../../store/projection/work-values.ts";
import { argumentFields, resultFields, type Fields } from "./fields.ts";

/** The fields of its arguments, with the values of futures, and then those of its result, if it has one. */
export function workFields(data: RunData, row: WorkRow): Fields {
  const fields = argumentFields(readableArguments(data, row), row.parameters);
  if (row.state === "done" && row.kind !== "service")
    for (const [path, node] of resultFields(readable(data, row.result))) fields.set(path, node);
  return fields;
}
