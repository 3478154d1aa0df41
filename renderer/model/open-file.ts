import { create } from "zustand";
import { openPage } from "./view-store.ts";

/** Counts the source files saved from this window, for whatever was read from them. */
export const useSaves = create<number>(() => 0);

export function openNotebook(file: string): void {
  openPage("notebook", { file });
}

export function openSource(file: string, line?: number): void {
  openPage("source", line === undefined ? { file } : { file, line: String(line) });
}
