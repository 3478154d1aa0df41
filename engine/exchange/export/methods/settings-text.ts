import type { Stored } from "../../../store/journal/value-reader.ts";
import type { RunData } from "../../../store/projection/rows.ts";
import { readable } from "../../../store/projection/work-values.ts";
import { hideWrittenSecrets } from "../../../telemetry/written-secrets.ts";
import { formatPath } from "../../../values/path.ts";
import { childrenOf, shapeOf } from "../../../values/shape.ts";
import { exactJson } from "../../../views/tasks/field-value.ts";

/** Each key of the settings or of an edit, as `key = JSON`. */
export function assignments(data: RunData, stored: Stored): Map<string, string> {
  return new Map(
    childrenOf(shapeOf(readable(data, stored))).map(([key, node]) => {
      const name = formatPath("", [key]);
      return [name, hideWrittenSecrets(`${name} = ${exactJson(node)}`)];
    }),
  );
}
