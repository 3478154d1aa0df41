import { z } from "zod";
import type { RunData } from "../../runs/run-record.ts";
import { readable } from "../../runs/work-values.ts";
import { isEncodedObject } from "../../values/encoded.ts";
import type { Criterion } from "../protocol.ts";

const cell = z.object({ holds: z.boolean(), measured: z.string() });

const criteria = z
  .array(
    z.object({
      number: z.number(),
      name: z.string(),
      flowgentic: cell,
      direct: cell,
      verdict: z.enum(["both", "flowgentic", "direct", "neither"]),
      runs: z.array(z.string()),
    }),
  )
  .min(1);

/** A report is known by the shape of its result, so any campaign can be one. */
export function criteriaOf(data: RunData): Criterion[] | null {
  if (data.run.status !== "done") return null;
  const result = readable(data, data.run.result);
  return isEncodedObject(result) ? (criteria.safeParse(result.criteria).data ?? null) : null;
}
