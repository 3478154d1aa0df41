// What a window can ask about a run's files. Files make no change notice, so those of a live run are polled.
import type { KeptFile } from "../../values/file-paths.ts";
import type { FoundFile } from "./run-files.ts";
import type { Series, SeriesItem } from "./series.ts";
import type { Search, TextPiece, TextPlace } from "./text.ts";

export type { FoundFile, KeptFile, Search, TextPiece, TextPlace };

export interface FileQueries {
  /** Null when there is none. For a folder, with the first of what it holds. */
  file(run: string, path: string): FileInfo | null;
  /** In base64, and at most a few megabytes. */
  fileBytes(run: string, path: string, offset: number): string;
  fileText(run: string, path: string, place: TextPlace): TextPiece;
  findInFile(run: string, path: string, text: string, from: number, backwards: boolean): Search;
  fileSeries(run: string): { series: SeriesEntry[]; unscanned: number };
  /** The item at `index` or, if that is not of the work `uid`, the first that is. Null when the run has no such series. */
  seriesItem(run: string, key: string, index: number, uid: string | null): SeriesStep | null;
}

export interface FileInfo extends FoundFile {
  /** It starts with bytes that no UTF-8 text has. */
  binary: boolean;
  total: number;
  entries: FoundFile[];
}

export interface SeriesEntry extends Omit<Series, "items"> {
  key: string;
  count: number;
}

export interface SeriesStep extends SeriesItem {
  index: number;
  count: number;
  /** The call that made it, such as `relax("Cu")`. */
  call: string | null;
}
