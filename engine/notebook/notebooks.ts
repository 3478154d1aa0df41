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
import { formatNotebook, formatOf, scriptLanguage } from "./files/notebook-file.ts";
import { hasMarker } from "./files/percent.ts";
import { readText, writeText } from "./files/text-file.ts";
import { LanguageThread } from "./language/language-thread.ts";
import type { Subject } from "./language/project.ts";
import { IMAGE_TYPES } from "./document/formats.ts";
import { MAX_RICH_BYTES } from "./document/output-log.ts";
import type { CodeText, NotebookFunctions, SourceText } from "./protocol.ts";
import { LiveNotebook } from "./live-notebook.ts";

const MAX_SOURCE_MEGABYTES = 1;

/** A workspace's notebooks and source files, as the host serves them. */
export class Notebooks {
  /** By real path, so that two names of one file share a notebook. */
  private readonly byPath = new Map<string, LiveNotebook>();
  private readonly byName = new Map<string, LiveNotebook>();
  private readonly language = new LanguageThread();

  constructor(private readonly workspace: string) {}

  readonly functions: NotebookFunctions = {
    notebookFiles: () => findFiles(this.workspace, isNotebook),
    createNotebook: (name, language) => this.create(name, language),
    notebookChanges: (file, since) => this.open(file).changes(since),
    actOnNotebook: (file, actions) => this.open(file).act(actions),
    readPicture: (file, picture) => this.readPicture(path.join(path.dirname(file), picture)),
    readSource: (file) => this.readSource(file),
    saveSource: (file, text, version) => {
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
    const each = [...this.byPath.values()].map(
      ({ executions }) => executions.runsInProgress || Number(Boolean(executions.running)),
    );
    return each.reduce((sum, count) => sum + count, 0);
  }

  async close(): Promise<void> {
    await Promise.all([
      this.language.close(),
      ...[...this.byPath.values()].map((notebook) => notebook.close()),
    ]);
  }

  private open(file: string): LiveNotebook {
    // It stays open when its file goes, so that it can be saved again.
    const known = this.byName.get(file);
    if (known) return known;
    const real = confine(this.workspace, file);
    const notebook =
      this.byPath.get(real) ?? new LiveNotebook(this.workspace, path.relative(this.workspace, real));
    this.byPath.set(real, notebook);
    this.byName.set(file, notebook);
    return notebook;
  }

  private create(typed: string, language?: Language): string {
    const name = typed.trim().replace(/(?<!\.(ipynb|m?[jt]s|py))$/i, ".ipynb");
    formatOf(name);
    if (path.basename(name).startsWith("."))
      throw new InputError("A notebook needs a name that does not start with a dot.");
    const file = confine(this.workspace, name, "may be new");
    if (fs.existsSync(file)) throw new InputError(`${name} exists already. Choose another name.`);
    writeText(file, name, formatNotebook(newNotebook([newCell("code", "")], language), name));
    return path.relative(this.workspace, file).replaceAll(path.sep, "/");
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
    const real = confine(this.workspace, file);
    if (cell === null) return { file: real, text, cell, cells: [] };
    const code = this.open(file).notebook.cells.filter(({ id, kind }) => kind === "code" || id === cell);
    return { file: real, text, cell, cells: code.map(({ id, source }) => ({ id, source })) };
  }
}

async function isNotebook(file: string): Promise<boolean> {
  if (file.endsWith(".ipynb")) return true;
  const language = scriptLanguage(file);
  if (!language || (await fs.promises.stat(file)).size > MAX_SOURCE_MEGABYTES * 2 ** 20) return false;
  return hasMarker(await fs.promises.readFile(file, "utf8"), language);
}
