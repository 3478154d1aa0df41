// Notebooks, as the host serves them. An open notebook belongs to the host, so all windows show the same one. Its cells
// run in a kernel, a process of its own that ends with the host. Opening one runs none of its code, and no file outside
// the workspace is read or written.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { confine } from "../system/confine.ts";
import { findFiles } from "../loading/discovery.ts";
import { InputError } from "../system/input-error.ts";
import { newCell, languageOf, newNotebook, type Language } from "./document/document.ts";
import { formatNotebook, formatOf, parseNotebook, scriptLanguage } from "./files/notebook-file.ts";
import { hasMarker } from "./files/percent.ts";
import { readText, writeText } from "./files/text-file.ts";
import { LanguageThread } from "./language/language-thread.ts";
import type { Subject } from "./language/project.ts";
import { IMAGE_TYPES } from "./document/formats.ts";
import { MAX_RICH_BYTES } from "./document/output-log.ts";
import type { CodeText, NotebookFunctions, SourceText } from "./protocol.ts";
import type { LiveNotebook } from "./live-notebook.ts";
import { OpenNotebooks } from "./open-notebooks.ts";

const MAX_SOURCE_MEGABYTES = 1;
/** File systems allow 255, and `.unsaved-1` may have to fit in. */
const MAX_NAME_BYTES = 200;

/** A workspace's notebooks and source files, as the host serves them. */
export class Notebooks {
  private readonly opened: OpenNotebooks;
  private readonly language = new LanguageThread();

  constructor(private readonly workspace: string) {
    this.opened = new OpenNotebooks(workspace);
  }

  readonly functions: NotebookFunctions = {
    notebookFiles: async () => {
      await this.opened.lookAtDisk();
      return findFiles(this.workspace, isNotebook);
    },
    createNotebook: (name, language) => this.create(name, language),
    renameNotebook: (file, name) => this.rename(file, name),
    deleteNotebook: (file) => this.opened.delete(file),
    notebookChanges: (file, since, session) => {
      const notebook = this.opened.get(file, session);
      void this.opened.findIfMoved(notebook);
      return notebook.changes(session === undefined || session === notebook.session ? since : 0);
    },
    actOnNotebook: (file, actions, request) => {
      const notebook = this.opened.get(file, request?.session);
      return request && request.session !== notebook.session ? null : notebook.act(actions, request);
    },
    notebookHistory: (file) => this.open(file).sync.history.list(),
    notebookVersion: (file, version) => {
      const { cells } = parseNotebook(this.open(file).sync.history.read(version), file);
      return cells.map(({ kind, source, outputs }) => ({ kind, source, outputs: outputs.length }));
    },
    readPicture: (file, picture) => this.readPicture(path.join(path.dirname(file), picture)),
    readSource: (file) => this.readSource(file),
    saveSource: (file, text, version) => {
      if (Buffer.byteLength(text) > MAX_SOURCE_MEGABYTES * 2 ** 20)
        throw new InputError(
          `${file} was not saved: it would be larger than the ${MAX_SOURCE_MEGABYTES} MB that can be opened.`,
        );
      const saved = this.readSource(file).version === version;
      if (saved) writeText(confine(this.workspace, file), file, text);
      return { ...this.readSource(file), saved };
    },
    diagnostics: (code) => this.language.calls.diagnostics(this.subject(code)),
    completions: (code, position) =>
      this.isPython(code)
        ? (this.open(code.file).executions.python?.completions(code.text, position) ?? Promise.resolve([]))
        : this.language.calls.completions(this.subject(code), position),
    explain: (code, position, completion) =>
      this.isPython(code)
        ? (this.open(code.file).executions.python?.explain(code.text, position) ?? Promise.resolve(null))
        : this.language.calls.explain(this.subject(code), position, completion),
  };

  /** The cells and runs that closing would interrupt. */
  get inProgress(): number {
    const each = this.opened.all.map(
      ({ executions }) => executions.runsInProgress || Number(Boolean(executions.running)),
    );
    return each.reduce((sum, count) => sum + count, 0);
  }

  get hasKernel(): boolean {
    return this.opened.all.some(({ executions }) => executions.started);
  }

  async close(): Promise<void> {
    await Promise.all([this.language.close(), ...this.opened.all.map((notebook) => notebook.close())]);
  }

  private open(file: string): LiveNotebook {
    return this.opened.get(file);
  }

  private create(typed: string, language?: Language): string {
    const name = this.freeName(typed, ".ipynb");
    this.opened.release(name);
    const text = formatNotebook(newNotebook([newCell("code", "")], language), name);
    writeText(path.join(this.workspace, name), name, text);
    return name;
  }

  private rename(file: string, typed: string): string {
    const ending = path.extname(file);
    if (typed.trim() === file) return file;
    const name = this.freeName(typed, ending);
    if (formatOf(name) !== formatOf(file) || scriptLanguage(name) !== scriptLanguage(file))
      throw new InputError(
        `The name must still end in ${ending}, since renaming does not convert a notebook.`,
      );
    this.opened.rename(file, name);
    return name;
  }

  /** From the workspace, and with `ending` unless it has a notebook's. */
  private freeName(typed: string, ending: string): string {
    const name = typed.trim().replace(/(?<!\.(ipynb|m?[jt]s|py))$/i, ending);
    if (path.basename(name).startsWith("."))
      throw new InputError("A notebook needs a name that does not start with a dot.");
    if (name.split("/").some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES))
      throw new InputError(`A name can have at most ${MAX_NAME_BYTES} bytes. Choose a shorter one.`);
    const file = confine(this.workspace, name, "may be new");
    if (fs.existsSync(file)) throw new InputError(`${name} exists already. Choose another name.`);
    return this.opened.nameOf(file);
  }

  private readPicture(name: string): string {
    const file = confine(this.workspace, name);
    const type = IMAGE_TYPES[path.extname(file).slice(1).toLowerCase()];
    if (!type || fs.statSync(file).size > MAX_RICH_BYTES)
      throw new InputError(`${name} is not a picture, or is too large.`);
    return `data:${type};base64,${fs.readFileSync(file, "base64")}`;
  }

  private readSource(file: string): SourceText {
    const text = readText(confine(this.workspace, file), file, MAX_SOURCE_MEGABYTES);
    return { text, version: hash("sha256", text) };
  }

  private isPython({ file, cell }: CodeText): boolean {
    return cell !== null && languageOf(this.open(file).notebook) === "python";
  }

  private subject({ file, cell, text }: CodeText): Subject {
    if (cell === null) return { file: confine(this.workspace, file), text, cell, cells: [] };
    const { notebook, sync } = this.open(file);
    const real = confine(this.workspace, sync.file.name, "may be new");
    const code = notebook.cells.filter(({ id, kind }) => kind === "code" || id === cell);
    return { file: real, text, cell, cells: code.map(({ id, source }) => ({ id, source })) };
  }
}

async function isNotebook(file: string): Promise<boolean> {
  if (/\.ipynb$/i.test(file)) return true;
  const language = scriptLanguage(file);
  if (!language || (await fs.promises.stat(file)).size > MAX_SOURCE_MEGABYTES * 2 ** 20) return false;
  return hasMarker(await fs.promises.readFile(file, "utf8"), language);
}
