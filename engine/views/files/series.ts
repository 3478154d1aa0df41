// A run's files, gathered so that one output can be stepped through across the tasks that have it.
import path from "node:path";
import { LRUCache } from "lru-cache";
import type { IndexedRun } from "../../store/index/store.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import {
  attemptOutputs,
  presentFiles,
  runOutputs,
  valueOutputs,
  type Output,
  type Present,
} from "./outputs.ts";
import type { RunFiles } from "./run-files.ts";

/** Of the latest attempts. The folders of the others can still be opened. */
const MAX_SCANNED_FOLDERS = 2000;
const MAX_NAMES_IN_FOLDER = 200;
/** Output and folders make no change notice, so a run's series are only kept for a moment. */
const KEPT_MS = 1000;

export interface SeriesItem {
  path: string;
  /** Null for the run's own. */
  uid: string | null;
  /** Null unless its task had several. */
  attempt: number | null;
  /** Its attempt is running or did not end well, so the end of a text matters most. */
  atEnd: boolean;
}

export interface Series {
  /** The name of the tasks, or null for the run's own. */
  group: string | null;
  /** Of attempts that failed. */
  failed: boolean;
  /** `inside` is a name in attempts' folders. */
  kind: Output["kind"] | "inside";
  label: string;
  items: SeriesItem[];
}

export interface RunSeries {
  /** By a key that the same series has in any run. */
  series: Map<string, Series>;
  /** How many folders were not looked into. */
  unscanned: number;
}

const recent = new LRUCache<string, Promise<RunSeries>>({ max: 8, ttl: KEPT_MS });
/** Neither a version of a row nor the folder of a finished attempt changes. */
const valuesOfRows = new LRUCache<string, Output[]>({ max: 200_000 });
const namesInFolders = new LRUCache<string, string[]>({ max: 4 * MAX_SCANNED_FOLDERS });
const emptyStreams = new LRUCache<string, boolean>({ max: 8 * MAX_SCANNED_FOLDERS });

export function seriesOf(data: IndexedRun, files: RunFiles): Promise<RunSeries> {
  const { version } = data.tables;
  const gathering = recent.get(version) ?? gather(data, files);
  if (!recent.has(version)) recent.set(version, gathering);
  return gathering;
}

async function gather(data: IndexedRun, files: RunFiles): Promise<RunSeries> {
  const present = await presentFiles(files);
  const found: (Omit<Series, "items"> & SeriesItem & { ended: boolean })[] = [];
  const own = { group: null, failed: false, uid: null, attempt: null, atEnd: false, ended: false };
  for (const output of runOutputs(data, present)) found.push({ ...own, ...output });
  for (const [row, values] of workWithFiles(data, present)) {
    for (const output of [...values, ...attemptOutputs(row, present)]) {
      const made = row.history.find(({ execution }) => execution === output.execution);
      // Cycles and blocks mostly pass on what tasks have made.
      const kind = output.kind === "result" && /cycle|block/.test(row.kind) ? "given" : output.kind;
      const attempt = row.history.length > 1 ? (made?.attempt ?? null) : null;
      const ended = typeof made?.finished === "number" && row.jobs === undefined;
      found.push({
        ...output,
        kind,
        group: row.name,
        failed: made?.state === "failed",
        uid: row.uid,
        attempt,
        ended,
        atEnd: output.execution !== null && made?.state !== "done",
      });
    }
  }

  const folders = found.filter(({ kind }) => kind === "folder");
  const scanned = folders.slice(-MAX_SCANNED_FOLDERS);
  const names = await Promise.all(scanned.map((folder) => namesIn(data, files, folder)));
  const inside = scanned.flatMap((folder, index) =>
    (names[index] ?? []).map((label) => ({
      ...folder,
      kind: "inside" as const,
      label,
      path: `${folder.path}/${label}`,
    })),
  );
  // A program's two streams have files even if it prints nothing.
  const streams = found.filter(({ kind }) => kind === "printed").slice(-2 * MAX_SCANNED_FOLDERS);
  const silent = await Promise.all(streams.map((stream) => isEmpty(data, files, stream)));
  const empty = new Set([
    ...scanned.filter((_, index) => names[index]?.length === 0),
    ...streams.filter((_, index) => silent[index]),
  ]);

  const made = new Set(found.filter(({ kind }) => kind === "result").map((item) => item.path));
  const series = new Map<string, Series>();
  for (const item of [...found, ...byPattern(inside)]) {
    const { group, failed, kind, label, uid, attempt, atEnd } = item;
    if (empty.has(item) || (kind === "given" && made.has(item.path))) continue;
    if (kind === "given") made.add(item.path);
    const key = JSON.stringify([group, failed, kind, label]);
    const items = series.get(key)?.items ?? [];
    if (items.length === 0) series.set(key, { group, failed, kind, label, items });
    items.push({ path: item.path, uid, attempt, atEnd });
  }
  return { series, unscanned: folders.length - scanned.length };
}

/** Most work in a large run has no file, and its rows are not parsed. */
function workWithFiles(data: IndexedRun, { printed, folders }: Present): [WorkRow, Output[]][] {
  const { tables } = data;
  const uids = new Set([...printed, ...folders].map((name) => name.split(".", 2).join(".")));
  const mayHoldFile = ['"type":"file"', '"$":"json"', '"$":"chunks"', '"$":"patch"'];
  const ids = tables.workIds([
    [
      `uid IN (SELECT value FROM json_each(?)) OR
       (SELECT ${mayHoldFile.map(() => "instr(json, ?)").join(" OR ")} FROM work_json WHERE work_json.id = work.id)`,
      JSON.stringify([...uids]),
      ...mayHoldFile,
    ],
  ]);
  return tables.workByIds(ids).flatMap((row, index): [WorkRow, Output[]][] => {
    if (row.superseded) return [];
    const key = `${tables.series} ${ids[index]} ${row.state} ${row.finished}`;
    const values = valuesOfRows.get(key) ?? valueOutputs(data, row);
    valuesOfRows.set(key, values);
    return [[row, values]];
  });
}

async function namesIn(
  { tables }: IndexedRun,
  files: RunFiles,
  folder: { path: string; ended: boolean },
): Promise<string[]> {
  const key = `${tables.series} ${folder.path}`;
  const names = namesInFolders.get(key) ?? (await files.names(folder.path)).slice(0, MAX_NAMES_IN_FOLDER);
  if (folder.ended) namesInFolders.set(key, names);
  return names;
}

async function isEmpty(
  { tables }: IndexedRun,
  files: RunFiles,
  stream: { path: string; ended: boolean },
): Promise<boolean> {
  const key = `${tables.series} ${stream.path}`;
  const empty = emptyStreams.get(key) ?? !(await files.stat(stream.path))?.size;
  if (stream.ended || !empty) emptyStreams.set(key, empty);
  return empty;
}

/** Tasks that each name their file after its input, as in `Cu.cif` and `Ni.cif`, have one output: `*.cif`. */
function byPattern<Item extends Omit<Series, "items">>(items: Item[]): Item[] {
  const tally = (keyOf: (item: Item) => string, among: Item[]): ((item: Item) => number) => {
    const counts = new Map<string, number>();
    const key = (item: Item): string => JSON.stringify([item.group, item.failed, keyOf(item)]);
    for (const item of among) counts.set(key(item), (counts.get(key(item)) ?? 0) + 1);
    return (item) => counts.get(key(item)) ?? 0;
  };
  const extension = ({ label }: Item): string => path.extname(label);
  const namesakes = tally(({ label }) => label, items);
  const unique = new Set(items.filter((item) => namesakes(item) === 1 && extension(item) !== ""));
  const alike = tally(extension, [...unique]);
  return items.map((item) =>
    unique.has(item) && alike(item) > 1 ? { ...item, label: `*${extension(item)}` } : item,
  );
}
