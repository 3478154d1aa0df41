import type { IndexedRun, Store } from "../../store/index/store.ts";
import { MAX_ROWS, viewsOn, type Answers } from "../panes/answering.ts";
import { previewFor, valueAt } from "../panes/values.ts";
import type { FileInfo, FileQueries } from "./protocol.ts";
import { RunFiles } from "./run-files.ts";
import { seriesOf } from "./series.ts";
import { findText, textPiece } from "./text.ts";

const MAX_BYTES_PER_CALL = 3 << 20;
const SNIFFED_BYTES = 8000;

export async function filesOfRun(store: Store, data: IndexedRun): Promise<RunFiles> {
  const listed = data.run.fork ? await store.list() : undefined;
  return new RunFiles(data, (id) => {
    const { run, files } = listed?.get(id) ?? {};
    return run && files && { run, files };
  });
}

export function fileQueries(store: Store): Answers<FileQueries> {
  const ofRun = viewsOn(store);
  const ofFiles = <Args extends unknown[], Answer>(
    view: (files: RunFiles, data: IndexedRun, ...args: Args) => Promise<Answer>,
  ): ((name: string, ...args: Args) => Promise<Answer>) =>
    ofRun(async (data, ...args: Args) => view(await filesOfRun(store, data), data, ...args));

  return {
    file: ofFiles((files, _, path) => fileInfo(files, path)),
    fileBytes: ofFiles(async (files, _, path, offset) => {
      const bytes = await (await files.open(path)).read(offset, MAX_BYTES_PER_CALL);
      return bytes.toString("base64");
    }),
    fileText: ofFiles(async (files, _, path, place) => textPiece(await files.open(path), place)),
    findInFile: ofFiles(async (files, _, path, text, from, backwards) =>
      findText(await files.open(path), text, from, backwards),
    ),
    fileSeries: ofFiles(async (files, data) => {
      const { series, unscanned } = await seriesOf(data, files);
      const entries = [...series].map(([key, { items, ...rest }]) => ({ ...rest, key, count: items.length }));
      return { series: entries, unscanned };
    }),
    seriesItem: ofFiles(async (files, data, key, asked, uid) => {
      const items = (await seriesOf(data, files)).series.get(key)?.items ?? [];
      const near = Math.max(0, Math.min(asked, items.length - 1));
      const own =
        uid === null || items[near]?.uid === uid ? near : items.findIndex((item) => item.uid === uid);
      const index = own < 0 ? near : own;
      const item = items[index];
      if (!item) return null;
      return { ...item, index, count: items.length, call: item.uid === null ? null : callOf(data, item.uid) };
    }),
  };
}

async function fileInfo(files: RunFiles, path: string): Promise<FileInfo | null> {
  const file = await files.stat(path);
  if (!file) return null;
  if (file.kind === "folder") return { ...file, binary: false, ...(await files.list(path, MAX_ROWS)) };
  const readable = file.kind === "file" && file.missing < file.size;
  const start = readable ? await (await files.open(path)).read(file.missing, SNIFFED_BYTES) : undefined;
  return { ...file, binary: start?.includes(0) ?? false, total: 0, entries: [] };
}

function callOf(data: IndexedRun, uid: string): string {
  const ref = { of: "work", uid, part: "args" } as const;
  const args = previewFor(data, ref)(valueAt(data, ref));
  return `${data.tables.get("work", uid)?.name}(${args.replace(/^[[(]|,?[\])]$/g, "")})`;
}
