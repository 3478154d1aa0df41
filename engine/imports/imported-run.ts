import { hash } from "node:crypto";
import { JOURNAL_FORMAT, VALUE_FIELDS, type HeaderRecord, type JournalRecord } from "../journal/records.ts";
import { ValueStore } from "../journal/value-store.ts";
import type { Encoded } from "../values/encoded.ts";

/** Made from what is imported, so that importing it again finds the same run. */
export function importedId(content: string): string {
  return hash("sha256", content).slice(0, 12);
}

/** The first records of an imported run. No process of ours made it, so it has no provenance. */
export function opening(
  header: Pick<HeaderRecord, "id" | "traceId" | "campaign" | "at" | "imported">,
  { backends = [], ignore = [] }: { backends?: string[]; ignore?: string[] },
): JournalRecord<Encoded>[] {
  const declared = backends.map((name) => ({ name, kind: "imported", slots: null }));
  return [
    { t: "run", format: JOURNAL_FORMAT, ...header, spanPrefix: header.traceId.slice(0, 7), file: null },
    { t: "begin", at: header.at, settings: {}, args: {}, backends: declared, ignore, provenance: null },
  ];
}

/** The lines of a journal. Large values go into the run's folder now. */
export function journalText(dir: string, records: JournalRecord<Encoded>[]): string {
  const values = new ValueStore(dir);
  const lines = records.map((record) => {
    const stored: Record<string, unknown> = { ...record };
    for (const field of VALUE_FIELDS) {
      if (stored[field] !== undefined) stored[field] = values.put(stored[field] as Encoded);
    }
    return `${JSON.stringify(stored)}\n`;
  });
  return lines.join("");
}
