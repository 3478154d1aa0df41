import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { InputError } from "../../system/input-error.ts";
import { DiskFiles } from "../journal/disk-files.ts";
import { LABELS_FILE, mergeLabels, readLabels, type Labels } from "../projection/labels.ts";

const MAX_NAME = 500;
const MAX_TAGS = 200;
const MAX_NOTE = 100_000;

const DRAFT = ".labels-";
/** A writer needs a millisecond or so. One whose draft stays for this long has died, or must start again. */
const ABANDONED_MS = 1000;

/**
 * Makes the edit that led from `seen` to `change`, and keeps what others have changed meanwhile.
 *
 * Writers on any host take turns: each makes a draft, and reads the labels only if no other draft is there. Removing a
 * draft is always safe, since its writer can then no longer rename it.
 */
export function changeLabels(runDir: string, change: Partial<Labels>, seen: Partial<Labels> = {}): void {
  checkLabels(change);
  const firstSeen = new Map<string, number>();
  for (;;) {
    if (!fs.existsSync(runDir)) throw new InputError(`Run ${path.basename(runDir)} is gone.`);
    const others = tryToChange(runDir, change, seen);
    if (!others) return;
    for (const name of others) {
      const since = firstSeen.get(name) ?? performance.now();
      firstSeen.set(name, since);
      if (performance.now() - since > ABANDONED_MS) fs.rmSync(path.join(runDir, name), { force: true });
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + 10 * Math.random());
  }
}

/** Refuses labels that are too large, since every list of runs carries them all. */
export function checkLabels({ name = "", tags = [], note = "" }: Partial<Labels>): void {
  const refuse = (limit: string): never => {
    throw new InputError(`${limit}. Shorten it.`);
  };
  if ([name, ...tags].some(({ length }) => length > MAX_NAME))
    refuse(`A run's name or tag can have at most ${MAX_NAME} characters`);
  if (tags.length > MAX_TAGS) refuse(`A run's list of tags can have at most ${MAX_TAGS}`);
  if (note.length > MAX_NOTE)
    refuse(`A run's note can have at most ${MAX_NOTE.toLocaleString("en")} characters`);
}

/** Undefined once it is done, and else the drafts that were in the way. */
function tryToChange(runDir: string, change: Partial<Labels>, seen: Partial<Labels>): string[] | undefined {
  const own = `${DRAFT}${randomUUID()}`;
  const draft = path.join(runDir, own);
  try {
    fs.writeFileSync(draft, "", { flag: "wx" });
    const others = fs.readdirSync(runDir).filter((name) => name.startsWith(DRAFT) && name !== own);
    if (others.length > 0) return others;
    const labels = mergeLabels(readLabels(new DiskFiles(runDir)), change, seen);
    fs.writeFileSync(draft, `${JSON.stringify(labels, null, 2)}\n`, { flag: "r+" });
    fs.renameSync(draft, path.join(runDir, LABELS_FILE));
    return undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
