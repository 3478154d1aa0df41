// Downloads: plots, tables and exports leave the window through here.
import type { Cell } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";

/** Long enough for the browser to have taken the download. */
const KEEP_MS = 60_000;

/** Hands the text to the user as a download. */
export function saveFile(name: string, type: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), KEEP_MS);
}

/** The host writes the text, since it knows what a spreadsheet would take for a formula. */
export async function saveCsv(name: string, rows: Cell[][]): Promise<void> {
  saveFile(name, "text/csv", await host.csv(rows));
}
