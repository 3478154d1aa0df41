import { create } from "zustand";

export interface ShownFile {
  run: string;
  path: string;
  /** A text opens at its end. */
  atEnd: boolean;
}

/** The run's file that is open in front of the inspector. */
export const useShownFile = create<{ file: ShownFile | null }>(() => ({ file: null }));

export function showFile(file: ShownFile | null): void {
  useShownFile.setState({ file });
}
