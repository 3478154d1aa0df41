import { summarizeError, type ErrorSummary } from "../../values/error-summary.ts";
import type { Place } from "../../flow/events.ts";
import type { Placed, RunRow, Tables } from "./rows.ts";
import type { Stored, ValueReader } from "../journal/value-reader.ts";

/** What each part of the projection works on. `run` is put back once, after a chunk. */
export interface Projection {
  run: RunRow;
  tables: Tables;
  values: ValueReader;
}

export function errorOf({ values }: Projection, thrown: Stored): ErrorSummary {
  return summarizeError(values.get(thrown));
}

export function placed(place: Place | undefined): Placed {
  return { cycle: place?.cycle ?? null, step: place?.step ?? null, node: place?.node ?? null };
}
