import { openPage } from "./view-store.ts";

export function openNotebook(file: string): void {
  openPage("notebook", { file });
}

export function openSource(file: string, line?: number): void {
  openPage("source", line === undefined ? { file } : { file, line: String(line) });
}
