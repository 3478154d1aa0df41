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
  /** Keys that nbformat does not have. They are written back as they came. */
  unknown?: Record<string, unknown>;
  /** In a percent file, its `// %%` line as it was written, or "" for code that had none. */
  marker?: string | undefined;
}

export interface Notebook {
  cells: Cell[];
  metadata: Record<string, unknown>;
  unknown?: Record<string, unknown>;
  /** What only a percent file has: the comment block at its top, and its line ending. */
  layout?: { header: string; eol: string };
}

export function newCell(kind: CellKind, source: string, id = randomBytes(4).toString("hex")): Cell {
  return { id, kind, source, outputs: [], count: null, metadata: {} };
}

export function newNotebook(cells: Cell[]): Notebook {
  const kernelspec = { name: "flowscope", display_name: "Flowscope", language: "typescript" };
  return { cells, metadata: { kernelspec, language_info: { name: "typescript", file_extension: ".ts" } } };
}

/** Why the notebook cannot be run, if it is in another language. */
export function foreignLanguage({ metadata }: Notebook): string | null {
  const { kernelspec, language_info } = metadata as Record<string, Record<string, unknown> | undefined>;
  const language = language_info?.name ?? kernelspec?.language ?? kernelspec?.name;
  if (typeof language !== "string" || /^(typescript|javascript|deno|flowscope|)$/i.test(language))
    return null;
  return `This notebook is written in ${language}, and Flowscope runs only TypeScript. Run it in Jupyter.`;
}
