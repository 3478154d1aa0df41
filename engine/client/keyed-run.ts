// The key decides which run a call gets. But whoever has changed the code or a setting must not take the old run for new.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { originOf } from "../loading/code-source.ts";
import { readJournal } from "../store/journal/journal-file.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import type { RunRow } from "../store/projection/rows.ts";
import { runDir } from "../store/runs/workspace.ts";
import { encode } from "../values/encode.ts";
import type { Encoded, EncodedObject } from "../values/encoded.ts";
import { canonical } from "../values/hash.ts";

const MAX_NAMED_FILES = 3;

/** A notebook's kernel takes it over, to mark the cell. */
export const oldRuns = { onFound: (): void => {} };

/** Nothing, if starting `file` with `settings` today would be the same. */
export function oldRunNote(
  workspace: string,
  run: RunRow,
  file: string,
  settings: unknown,
): string | undefined {
  const dir = runDir(workspace, run.id);
  const [begin] = [...readJournal(dir, ["begin"])].filter((record) => record.t === "begin");
  const then = path.resolve(workspace, run.file ?? "");
  const cells = then !== file && cellDigest(then) !== cellDigest(file) ? ["the campaign's cells"] : [];
  return note(run, [
    begin && !isSame(new ValueStore(dir).get(begin.args), settings) && "with other settings",
    sinceChanged([...cells, ...changedFiles(workspace, run)]),
  ]);
}

export function oldForkNote(
  workspace: string,
  run: RunRow,
  asked: { at: number | string; state: object; settings: object },
): string | undefined {
  const dir = runDir(workspace, run.id);
  const records = [...readJournal(dir, ["fork", "begin"])];
  // Those before are its parent's.
  const [fork, begin] = records.slice(records.findIndex(({ t }) => t === "fork"));
  const values = new ValueStore(dir);
  const holds = (recorded: Encoded, given: object): boolean =>
    Object.entries(given).every(
      ([key, value]) => value === undefined || isSame((recorded as EncodedObject)[key] ?? null, value),
    );
  return note(run, [
    asked.at !== (typeof asked.at === "number" ? run.fork?.step : run.fork?.uid) && "at another point",
    fork?.t === "fork" && !holds(values.get(fork.value), asked.state) && "with another state",
    begin?.t === "begin" && !holds(values.get(begin.args), asked.settings) && "with other settings",
    sinceChanged(changedFiles(workspace, run)),
  ]);
}

export function warnOfOldRun(text: string): void {
  process.stderr.write(`${text}\n`);
  oldRuns.onFound();
}

function note({ id }: RunRow, differences: (string | false | undefined)[]): string | undefined {
  const how = differences.filter(Boolean).join(", and ");
  return how
    ? `The key found run ${id}, which was started ${how}. Change the key to start another.`
    : undefined;
}

function isSame(recorded: Encoded, given: unknown): boolean {
  return canonical(recorded) === canonical(encode(given, { lenient: true }));
}

function sinceChanged(names: string[]): string | false {
  const more = names.length > MAX_NAMED_FILES ? [`${names.length - MAX_NAMED_FILES} more files`] : [];
  const list = new Intl.ListFormat("en").format([...names.slice(0, MAX_NAMED_FILES), ...more]);
  return names.length > 0 && `before a change to ${list}`;
}

function changedFiles(workspace: string, { provenance }: RunRow): string[] {
  return Object.entries(provenance?.sources ?? {}).flatMap(([name, sum]) => {
    const bytes = contentOf(path.resolve(workspace, name));
    // Python's sums are of the bytes, and TypeScript's of the text.
    return [bytes, bytes.toString()].some((content) => hash("sha256", content) === sum) ? [] : [name];
  });
}

/** A kept cell has a new name each time that it is run, so it is known by its text and that of the cells it imports. */
function cellDigest(file: string, known = new Map<string, string>()): string {
  if (originOf(file) === file) return file;
  const digest =
    known.get(file) ??
    hash(
      "sha256",
      contentOf(file)
        .toString()
        .replace(/(?<=from ")\.\/cell-\w+\.ts(?=")/g, (name) =>
          cellDigest(path.join(file, "..", name), known),
        ),
    );
  known.set(file, digest);
  return digest;
}

function contentOf(file: string): Buffer {
  return fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
}
