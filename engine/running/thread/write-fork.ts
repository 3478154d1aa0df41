// Fills a fork's folder from its parent's. The fork gets its own links to all that it shares, so that deleting the
// parent takes nothing from it. Its journal appears last, and whole, since that is what makes a folder a run.
import fs from "node:fs";
import path from "node:path";
import { now } from "../../system/clock.ts";
import { linkOrCopy } from "../../system/link-or-copy.ts";
import { isDraft, publishWith } from "../../system/publish.ts";
import { outputFolder, outputPath } from "../../flow/output-files.ts";
import { uidOf } from "../../flow/uid.ts";
import { FOUND_KEYS_FILE } from "../../store/journal/found-keys.ts";
import { journalLine, journalPath, openJournal } from "../../store/journal/journal-file.ts";
import type { JournalRecord } from "../../store/journal/records.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import type { EncodedObject } from "../../values/encoded.ts";
import type { ForkPoint } from "./fork-point.ts";
import { newHeader } from "./run-header.ts";

/** The parent's own affairs, which are no part of the past that a fork shares. */
const PRIVATE = new Set(["run", "pause", "continue", "controls", "limits", "meters", "fork"]);

/** `edits` are encoded for `dir`. */
export function writeFork(
  point: ForkPoint,
  dir: string,
  edits: EncodedObject,
  key: string | undefined,
): void {
  const { parent, origin, header, inherited, cyclesBeside } = point;
  for (const folder of ["values", "files"]) linkAll(path.join(parent, folder), path.join(dir, folder));
  const keys = path.join(parent, FOUND_KEYS_FILE);
  if (fs.existsSync(keys)) fs.copyFileSync(keys, path.join(dir, FOUND_KEYS_FILE));
  const first = {
    ...newHeader(dir, { campaign: header.campaign, file: header.file, key, fork: origin }),
    spanPrefix: header.spanPrefix,
    cyclesBeside,
  };
  const value = new ValueStore(dir).put({ ...inherited, ...edits });
  const outputs = new Set(fs.existsSync(outputFolder(parent)) ? fs.readdirSync(outputFolder(parent)) : []);
  publishWith(journalPath(dir), (draft) => {
    let at = now();
    fs.writeFileSync(draft, journalLine(first));
    for (const records of sharedRecords(point)) {
      if (outputs.size > 0) for (const record of records) copyOutput(record, outputs, parent, dir);
      fs.appendFileSync(draft, records.map(journalLine).join(""));
      at = records.at(-1)?.at ?? at;
    }
    fs.appendFileSync(draft, journalLine({ t: "fork", at, value }));
  });
}

/** A chunk of the journal at a time. */
function* sharedRecords({ parent, through, restarted, turns }: ForkPoint): Generator<JournalRecord[]> {
  const reader = openJournal(parent);
  while (reader.offset < through) {
    const chunk = reader.next();
    if (!chunk) return;
    yield chunk.records.filter(
      (record, index) =>
        (chunk.ends[index] as number) <= through &&
        !PRIVATE.has(record.t) &&
        (record.t !== "turn" || turns.some(({ number }) => number === record.number)) &&
        (restarted === undefined || !isProgressOf(record, restarted)),
    );
  }
}

function isProgressOf(record: JournalRecord, cycle: number): boolean {
  if ("thread" in record) return record.thread === uidOf("cycle", cycle + 1);
  return record.t === "edge" && record.cycle === cycle;
}

/** Copied and not linked, since the parent may still append to it. `names` are those in the parent's folder. */
function copyOutput(record: JournalRecord, names: Set<string>, parent: string, dir: string): void {
  if (record.t !== "start") return;
  for (const stream of ["stdout", "stderr"] as const) {
    const from = outputPath(parent, record.uid, record.execution, stream);
    if (!names.has(path.basename(from))) continue;
    fs.cpSync(from, outputPath(dir, record.uid, record.execution, stream), {
      mode: fs.constants.COPYFILE_FICLONE,
    });
  }
}

/** Files are named by their content, so one that the fork's edits have already put there is the same. */
function linkAll(from: string, to: string): void {
  if (!fs.existsSync(from)) return;
  fs.mkdirSync(to, { recursive: true });
  const present = new Set(fs.readdirSync(to));
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (isDraft(entry.name)) continue;
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) linkAll(source, target);
    else if (!present.has(entry.name)) linkOrCopy(source, target);
  }
}
