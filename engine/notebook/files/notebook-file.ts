// A notebook as a file: Jupyter's .ipynb, or a script in the percent format. The file's ending decides which.
// A save is all or nothing, and `WatchedFile` tells when somebody else has written the file.
import { InputError } from "../../system/input-error.ts";
import { newNotebook, type Language, type Notebook } from "../document/document.ts";
import { readIpynb, writeIpynb } from "./ipynb.ts";
import { readPercent, writePercent } from "./percent.ts";
import { readText } from "./text-file.ts";

const MAX_MEGABYTES = 256;

export function formatOf(name: string): "ipynb" | "percent" {
  if (/\.ipynb$/i.test(name)) return "ipynb";
  if (scriptLanguage(name)) return "percent";
  throw new InputError(`${name} is not a notebook's name. It must end in .ipynb, .ts or .py.`);
}

/** The language that a percent file of this name is in. */
export function scriptLanguage(name: string): Language | undefined {
  if (/\.py$/i.test(name)) return "python";
  return /\.m?[jt]s$/i.test(name) ? "typescript" : undefined;
}

/** With its byte-order mark, if it has one, so that a save keeps that too. */
export function readNotebookText(file: string, name: string): string {
  return readText(file, name, MAX_MEGABYTES, "with its mark");
}

export function parseNotebook(text: string, name: string): Notebook {
  const format = formatOf(name);
  const conflict = /^<{7} [^]*?^>{7} /m.exec(text);
  if (conflict) {
    const line = text.slice(0, conflict.index).split("\n").length;
    throw new InputError(`${name}:${line}: a merge conflict starts here. Resolve it in a text editor.`);
  }
  // Such text is also valid UTF-8, with a NUL after each letter.
  if (text.includes("\0")) {
    throw new InputError(`${name} is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
  // `touch notes.ipynb` is a way to start one.
  if (format === "ipynb") return text.trim() === "" ? newNotebook([]) : readIpynb(text, name);
  return readPercent(text, scriptLanguage(name) as Language);
}

export function formatNotebook(notebook: Notebook, name: string): string {
  if (formatOf(name) === "ipynb") return writeIpynb(notebook);
  return writePercent(notebook, scriptLanguage(name) as Language);
}
