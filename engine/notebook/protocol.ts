// What the window knows of notebooks and of source files. Files are named from the workspace.
import type { Cell, CellKind, ErrorPlace, Language, MimeBundle, Output } from "./document/document.ts";
import type { EarlierVersion } from "./files/history.ts";
import type { Prompt, Variable } from "./kernel/messages.ts";
import type { CodeCompletion, CodeExplanation, CodeProblem } from "./language/answers.ts";
import type { RunsData, TableData, TableValue, TreeData } from "./document/formats.ts";

export type {
  CellKind,
  CodeCompletion,
  CodeExplanation,
  CodeProblem,
  EarlierVersion,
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
  /** Gives the new name. The notebook stays open, with its kernel and its history. */
  renameNotebook(file: string, name: string): string;
  /** Ends its kernel. Its last version goes to the history of that name. */
  deleteNotebook(file: string): Promise<void>;
  /**
   * What has changed after the revision `since`; with 0, or with the `session` of another opening, everything. It waits
   * a moment for there to be something.
   */
  notebookChanges(file: string, since: number, session?: string): Promise<NotebookChanges>;
  /** Gives the first revision that shows them, or null if they were made for another opening and so were not taken. */
  actOnNotebook(file: string, actions: NotebookAction[], request?: ActionRequest): number | null;
  /** The latest first. */
  notebookHistory(file: string): EarlierVersion[];
  notebookVersion(file: string, version: string): VersionCell[];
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

/** A window numbers its requests, so that one which it sends again after a lost connection is taken once. */
export interface ActionRequest {
  session: string;
  window: string;
  number: number;
}

export type CellEdit =
  /** Moves the cell, brings it back if it was removed, or else makes it: as a copy of `clip`, if the host has that. */
  | { t: "place"; id: string; at: number; kind: CellKind; source: string; clip?: string }
  /** With a `base`, only if that is still its text. */
  | { t: "remove"; id: string; base?: string }
  /** `base` is the text that was edited. What has changed since is merged in, or if it clashes is kept in a new cell. */
  | { t: "write"; id: string; source: string; base: string }
  | { t: "retype"; id: string; kind: CellKind }
  /** Gives it the attachments of a cell that it has taken text from. */
  | { t: "attach"; id: string; from: string }
  /** Keeps the whole cell under the name `clip`, for any notebook. */
  | { t: "copy"; id: string; clip: string };

export type NotebookAction =
  | CellEdit
  | { t: "restore"; version: string }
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

export interface VersionCell extends Pick<Cell, "kind" | "source"> {
  outputs: number;
}

export interface FileStatus {
  /** Its name now, which a rename changes. */
  file: string;
  unsaved: boolean;
  /** What has happened to the file behind our back. Nothing is saved until it is resolved. */
  conflict: string | null;
  conflictKind: "removed" | "unreadable" | "older copy" | null;
  saveProblem: string | null;
  /** One of Flowscope's examples, whose outputs are not saved until it is edited. */
  example: boolean;
}

export interface NotebookStatus extends FileStatus {
  /** Null for one that Flowscope does not know. */
  language: Language | null;
  kernel: "off" | "idle" | "busy" | "stopping";
  /** Those that a restart would interrupt. */
  runsInProgress: number;
  notice: string | null;
  /** The earlier version that would take back what the notice tells of. */
  undoneBy: string | null;
  /** Set for a notebook in another language: why it cannot run. */
  foreign: string | null;
  /** For a window to refuse a longer cell itself, since a request with it may be too large to be answered. */
  cellLimit: { characters: number; refusal: string };
}

export interface NotebookChanges {
  /** Names this opening of the notebook. Revisions, and the ids of cells that have none on file, hold only within it. */
  session: string;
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
