import { now } from "../../system/clock.ts";
import type { FinishRecord } from "../journal/records.ts";
import { JournalWriter } from "../journal/writer.ts";
import type { Encoded } from "../../values/encoded.ts";

/** The last record of a run whose own thread cannot write it. The caller must own the run. */
export function writeEnding(dir: string, status: FinishRecord["status"], value: Encoded): void {
  let failure: Error | undefined;
  const writer = new JournalWriter(dir, (error) => {
    failure = error;
  });
  writer.append({ t: "finish", at: now(), status, value });
  writer.close();
  if (failure) throw failure;
}
