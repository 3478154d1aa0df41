import { randomBytes } from "node:crypto";
import path from "node:path";
import { JOURNAL_FORMAT, type HeaderRecord } from "../../store/journal/records.ts";
import { now } from "../../system/clock.ts";

/** The first record of a new run or a fork. */
export function newHeader(
  dir: string,
  about: Pick<HeaderRecord, "campaign" | "file" | "key" | "fork">,
): HeaderRecord {
  const hex = (bytes: number): string => randomBytes(bytes).toString("hex");
  const ids = { id: path.basename(dir), traceId: hex(16), spanPrefix: hex(4).slice(1) };
  return { t: "run", format: JOURNAL_FORMAT, at: now(), ...ids, ...about };
}
