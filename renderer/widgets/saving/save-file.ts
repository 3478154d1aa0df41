// Downloads: plots, tables and exports leave the window through here.
import type { Cell } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";

/** Long enough for the browser to have taken the download. */
const KEEP_MS = 60_000;
/** The host takes calls of a few megabytes. */
const MAX_ROWS_PER_CALL = 500;

export function download(name: string, href: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function saveFile(name: string, type: string, content: BlobPart): void {
  const url = URL.createObjectURL(new Blob([content], { type }));
  download(name, url);
  setTimeout(() => URL.revokeObjectURL(url), KEEP_MS);
}

/** The host writes the text, since it knows what a spreadsheet would take for a formula. */
export async function saveCsv(name: string, rows: Cell[][]): Promise<void> {
  let text = await host.csv(rows.slice(0, MAX_ROWS_PER_CALL));
  // Only the first part keeps its byte order mark.
  for (let from = MAX_ROWS_PER_CALL; from < rows.length; from += MAX_ROWS_PER_CALL)
    text += (await host.csv(rows.slice(from, from + MAX_ROWS_PER_CALL))).slice(1);
  saveFile(name, "text/csv", text);
}
