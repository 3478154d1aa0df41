import type { Tolerance } from "../../views/compare/tolerance.ts";

/** The first line of an archive. The files' bytes follow it, in order. */
export interface ArchiveHeader {
  workspace: string;
  runs: string[];
  /** The runs that had not ended. */
  unfinished: string[];
  tolerance: Tolerance;
  exported: number;
  /** From the workspace, with forward slashes. Of a long log only the last `kept` bytes are there, and of a file that is left out none. */
  files: { path: string; size: number; kept: number; masked?: boolean }[];
}
