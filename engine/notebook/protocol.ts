// What the window knows of notebooks and of source files. Files are named from the workspace.
import type { Cell, CellKind, ErrorPlace, Language, MimeBundle, Output } from "./document/document.ts";
import type { Prompt, Variable } from "./kernel/messages.ts";
import type { CodeCompletion, CodeExplanation, CodeProblem } from "./language/answers.ts";
import type { RunsData, TableData, TableValue, TreeData } from "./document/formats.ts";

export type {
  CellKind,
  CodeCompletion,
  CodeExplanation,
  CodeProblem,
  ErrorPlace,
  Language as NotebookLanguage,
  MimeBundle,
  Output as CellOutput,
  RunsData,
  TableData,
  TableValue,
  TreeData,
  Variable,
};

export interface NotebookFunctions {
  notebookFiles(): Promise<string[]>;
  /** Gives the file's name, which ends in .ipynb unless it was given another ending. A script's ending says its language. */
  createNotebook(name: string, language?: Language): string;
  /** What has changed after the revision `since`; with 0, everything. It waits a moment for there to be something. */
  notebookChanges(file: string, since: number): Promise<NotebookChanges>;
  /** Gives the first revision that shows them. Sending one twice does no harm. */
  actOnNotebook(file: string, actions: NotebookAction[]): number;
  /** As a data URL. `picture` is named from the notebook's folder. */
  readPicture(file: string, picture: string): string;
  readSource(file: string): SourceText;
  /** Saves only if the file still has that version. Either way it gives what the file holds now. */
  saveSource(file: string, text: string, version: string): SourceText & { saved: boolean };
  diagnostics(code: CodeText): Promise<CodeProblem[]>;
  completions(code: CodeText, position: number): Promise<CodeCompletion[]>;
  /** Of the name at `position`, or of one of the completions there. */
  explain(code: CodeText, position: number, completion: string | null): Promise<CodeExplanation | null>;
}

export type NotebookAction =
  /** Moves the cell, brings it back if it was removed, or else makes it. */
  | { t: "place"; id: string; at: number; kind: CellKind; source: string }
  | { t: "remove"; id: string }
  /** `base` is the text that was edited. If the cell had another by then, that is kept in a new cell. */
  | { t: "write"; id: string; source: string; base: string }
  | { t: "retype"; id: string; kind: CellKind }
  | { t: "run" | "clear"; ids: string[] }
  /** Answers the running cell's `prompt`. */
  | { t: "input"; text: string }
  | { t: "interrupt" | "restart" | "save" | "dismiss" }
  /** Which version the file is to hold. With `both`, ours goes to a file beside it. */
  | { t: "resolve"; keep: "ours" | "theirs" | "both" };

export interface CellView extends Pick<
  Cell,
  "id" | "kind" | "source" | "count" | "attachments" | "laterType"
> {
  state: "idle" | "queued" | "running";
  /** Why its outputs and variables may no longer be what its code would give. */
  outdated: "edited" | "stale" | "old run" | null;
  prompt?: Prompt | null;
  /** Of its execution in the present kernel. */
  started: number | null;
  finished: number | null;
  outputs: Output[];
}

export interface NotebookStatus {
  /** Null for one that Flowscope does not know. */
  language: Language | null;
  kernel: "off" | "idle" | "busy" | "stopping";
  /** Those that a restart would interrupt. */
  runsInProgress: number;
  unsaved: boolean;
  /** What has happened to the file behind our back. Nothing is saved until it is resolved. */
  conflict: string | null;
  saveProblem: string | null;
  notice: string | null;
  /** Set for a notebook in another language: why it cannot run. */
  foreign: string | null;
}

export interface NotebookChanges {
  revision: number;
  status: NotebookStatus;
  /** Null where it has not changed; so too for an output. */
  order: string[] | null;
  variables: Variable[] | null;
  cells: (Omit<CellView, "outputs"> & { outputs: (Output | null)[] })[];
}

export interface SourceText {
  text: string;
  version: string;
}

/** What an editor holds: a cell of a notebook, or with a null cell a whole file. */
export interface CodeText {
  file: string;
  cell: string | null;
  text: string;
}
