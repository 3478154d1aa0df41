// A recorded result names its files, which lie beside the journal, where they can be deleted.
import type { Stored, ValueReader } from "../store/journal/value-reader.ts";
import { InputError } from "../system/input-error.ts";
import { isEncodedObject, type Encoded } from "../values/encoded.ts";
import { keptFileOf, type KeptFile } from "../values/file-paths.ts";
import type { Content } from "./contents.ts";
import type { Entry } from "./entry.ts";
import type { History } from "./history.ts";

const NONE: never[] = [];

/**
 * The work, among `outer` and what stands inside it, that made a file which is gone and which the replay is about to
 * hand on. Finished work hands on only its result, and an unfinished cycle whatever its nodes have been given.
 */
export function makersOfMissingFiles(
  history: History,
  outer: Entry,
  standing: Content[],
  finished: boolean,
): (Content & { file: KeptFile })[] {
  const missingOf = (entry: Entry | undefined): KeptFile[] =>
    entry?.state === "done" ? missingIn(history.values, entry.value) : NONE;
  const handedOn = missingOf(outer);
  if (finished && handedOn.length === 0) return NONE;
  const given = (outer.dependencies ?? []).flatMap((uid) => missingOf(history.byUid.get(uid)));
  const named = new Set(given.map(({ path }) => path));
  // Of all that hold a file, the first to end has made it.
  return standing
    .toSorted((a, b) => a.entry.order - b.entry.order)
    .flatMap((content) => {
      const files = missingOf(content.entry).filter(
        ({ path }) => !named.has(path) && (!finished || handedOn.some((one) => one.path === path)),
      );
      for (const { path } of files) named.add(path);
      return files[0] ? [{ ...content, file: files[0] }] : [];
    });
}

export function adviceOnMissingFile(run: string, { uid, kind }: Entry): string {
  return `Restore it from a copy of the run's folder, or run the ${kind} again with: flowscope resume ${run} --rerun ${uid}\n--on-change rerun does that for every file that is missing, and --on-change keep goes on without them.`;
}

function missingIn(values: ValueReader, stored: Stored): KeptFile[] {
  if (typeof stored !== "object") return NONE;
  const missing: KeptFile[] = [];
  const visit = (node: Encoded): void => {
    if (Array.isArray(node)) return node.forEach(visit);
    if (!isEncodedObject(node)) return;
    const file = keptFileOf(node);
    if (file && values.files.size(file.path) === undefined) missing.push(file);
    // A link to bytes is not followed: they can be large, and hold no file.
    if (node.$ === "json") visit(values.readJson(node.hash as string) as Stored);
    else if (node.$ === "chunks" || node.$ === "patch") visit(values.get(node as Stored));
    else Object.values(node).forEach(visit);
  };
  try {
    visit(stored);
  } catch (error) {
    // A stored value that is lost is named where it is needed.
    if (!(error instanceof InputError)) throw error;
  }
  return missing;
}
