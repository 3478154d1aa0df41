import { z } from "zod";
import type { RunData } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { isEncodedObject } from "../../values/encoded.ts";
import type { Criterion } from "./answers.ts";

const cell = z.object({ holds: z.boolean(), measured: z.string() });

/** Each field that is a cell stands for one version. */
const criterion = z
  .looseObject({ number: z.number(), name: z.string(), verdict: z.string(), runs: z.array(z.string()) })
  .transform(({ number, name, verdict, runs, ...others }) => {
    const cells = Object.entries(others).flatMap(([version, field]) => {
      const { data } = cell.safeParse(field);
      return data ? [{ version, ...data }] : [];
    });
    return { number, name, cells, verdict, runs };
  });

const versionsOf = (row: Criterion | undefined): string =>
  JSON.stringify(row?.cells.map(({ version }) => version));

const criteria = z
  .array(criterion)
  .min(1)
  .refine((rows) => rows.every((row) => row.cells.length > 1 && versionsOf(row) === versionsOf(rows[0])));

/** A report is known by the shape of its result, so any campaign can be one. */
export function criteriaOf(data: RunData): Criterion[] | null {
  if (data.run.status !== "done") return null;
  const result = readable(data, data.run.result);
  return isEncodedObject(result) ? (criteria.safeParse(result.criteria).data ?? null) : null;
}
