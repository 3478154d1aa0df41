import { hash } from "node:crypto";
import fs from "node:fs";
import { journalLine, journalPath } from "../../store/journal/journal-file.ts";
import {
  JOURNAL_FORMAT,
  VALUE_FIELDS,
  type HeaderRecord,
  type JournalRecord,
} from "../../store/journal/records.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import type { Encoded } from "../../values/encoded.ts";
import { publishWith } from "../../system/publish.ts";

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

/** The lines of a journal, which may be more than one string holds. Large values go into the run's folder now. */
export function journalBytes(dir: string, records: JournalRecord<Encoded>[]): Buffer {
  const values = new ValueStore(dir);
  const lines = records.map((record) => {
    const stored: Record<string, unknown> = { ...record };
    for (const field of VALUE_FIELDS) {
      if (stored[field] !== undefined) stored[field] = values.put(stored[field] as Encoded);
    }
    return Buffer.from(journalLine(stored));
  });
  return Buffer.concat(lines);
}

/** Puts the whole journal in place at once. One that would not change is left alone, and so are its readers. */
export function writeJournal(dir: string, records: JournalRecord<Encoded>[]): void {
  const file = journalPath(dir);
  const bytes = journalBytes(dir, records);
  const sameSize = fs.statSync(file, { throwIfNoEntry: false })?.size === bytes.length;
  if (sameSize && fs.readFileSync(file).equals(bytes)) return;
  publishWith(file, (draft) => fs.writeFileSync(draft, bytes, { mode: 0o600, flush: true }));
}
