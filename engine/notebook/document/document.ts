// A notebook in memory, shaped as nbformat has it. The files, the kernel and the host all share this model.
// What a file holds that Flowscope does not know is kept, and written back as it came.
import { randomBytes } from "node:crypto";

/** The same content in several media types. The text ones are single strings. */
export type MimeBundle = Record<string, unknown>;

/** A line that an error went through: in a cell, or in a file. */
export interface ErrorPlace {
  label: string;
  line: number;
  cell?: string | undefined;
  file?: string | undefined;
}

/** As nbformat has it. An output is never changed, only replaced. */
export type Output =
  | { output_type: "stream"; name: string; text: string }
  | { output_type: "display_data" | "execute_result"; data: MimeBundle; metadata: Record<string, unknown> }
  | { output_type: "error"; ename: string; evalue: string; traceback: string[]; places?: ErrorPlace[] };

export type CellKind = "code" | "markdown" | "raw";

export interface Cell {
  id: string;
  kind: CellKind;
  source: string;
  outputs: Output[];
  /** The number of the execution that made the outputs. */
  count: number | null;
  metadata: Record<string, unknown>;
  attachments?: Record<string, MimeBundle> | undefined;
  /** Its type, if that is of a later nbformat. Such a cell passes for a raw one. */
  laterType?: string | undefined;
  stored?: StoredCell | undefined;
}

/** A cell as its file has it. A save writes anew only what differs from `read`. */
export interface StoredCell {
  format: StoredFormat;
  text: string;
  read: Omit<Cell, "stored">;
  /** In a percent file, the line breaks between it and the next cell. */
  gap?: string | undefined;
}

/** A percent file's format is its language. */
export type StoredFormat = "ipynb" | Language;

export type Language = "typescript" | "python";

export interface Notebook {
  cells: Cell[];
  metadata: Record<string, unknown>;
  /** Its file's text before the first cell and after the last, and the metadata that was read from that. */
  stored?: { format: StoredFormat; head: string; tail: string; eol: string; metadata: Notebook["metadata"] };
}

export function newCell(kind: CellKind, source: string, id = randomBytes(4).toString("hex")): Cell {
  return { id, kind, source, outputs: [], count: null, metadata: {} };
}

const METADATA: Record<Language, Notebook["metadata"]> = {
  typescript: {
    kernelspec: { name: "flowscope", display_name: "Flowscope", language: "typescript" },
    language_info: { name: "typescript", file_extension: ".ts" },
  },
  python: {
    kernelspec: { display_name: "Python 3", language: "python", name: "python3" },
    language_info: { file_extension: ".py", name: "python" },
  },
};

export function newNotebook(cells: Cell[], language: Language = "typescript"): Notebook {
  return { cells, metadata: METADATA[language] };
}

/** Null for a language that Flowscope does not know. A notebook that names none is in TypeScript. */
export function languageOf(notebook: Notebook): Language | null {
  const name = statedLanguage(notebook);
  if (/^(typescript|javascript|deno|flowscope|)$/i.test(name)) return "typescript";
  return /^i?python[\d.]*$/i.test(name) ? "python" : null;
}

/** Why the notebook cannot be run, if it is in another language. */
export function foreignLanguage(notebook: Notebook): string | null {
  if (languageOf(notebook) !== null) return null;
  return `This notebook is written in ${statedLanguage(notebook)}, and Flowscope runs only TypeScript and Python. Run it in Jupyter.`;
}

function statedLanguage({ metadata }: Notebook): string {
  const { kernelspec, language_info } = metadata as Record<string, Record<string, unknown> | undefined>;
  const language = language_info?.name ?? kernelspec?.language ?? kernelspec?.name;
  return typeof language === "string" ? language : "";
}
