// Which open notebook a name means. A notebook follows its file through a rename, whoever makes it, and a new file of an
// old name is a new notebook.
import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../flow/errors.ts";
import { findFiles } from "../loading/discovery.ts";
import { confine } from "../system/confine.ts";
import { InputError } from "../system/input-error.ts";
import type { Clipboard } from "./cell-edits.ts";
import { History } from "./files/history.ts";
import { formatOf, readNotebookText } from "./files/notebook-file.ts";
import { LiveNotebook } from "./live-notebook.ts";

export class OpenNotebooks {
  all: LiveNotebook[] = [];
  /** The names that each has been asked for by. One stands only while no file has it. */
  private readonly formerNames = new Map<string, LiveNotebook>();
  /** Those whose file is gone, and has been looked for. */
  private readonly sought = new WeakSet<LiveNotebook>();
  private readonly clipboard: Clipboard = new Map();

  constructor(private readonly workspace: string) {}

  /** The real one, so that two names of one file share a notebook. */
  nameOf(real: string): string {
    return path.relative(fs.realpathSync(this.workspace), real).replaceAll(path.sep, "/");
  }

  /** A window that gives its `session` keeps its notebook under any name. */
  get(file: string, session?: string): LiveNotebook {
    const known = this.all.find((notebook) => notebook.session === session) ?? this.find(file);
    if (known) return known;
    const notebook = new LiveNotebook(
      this.workspace,
      this.nameOf(confine(this.workspace, file)),
      this.clipboard,
    );
    this.all.push(notebook);
    this.formerNames.set(file, notebook);
    return notebook;
  }

  /** Also for the notebooks that no window shows. */
  async lookAtDisk(): Promise<void> {
    for (const notebook of this.all) {
      notebook.sync.look();
      await this.findIfMoved(notebook);
    }
  }

  async findIfMoved(notebook: LiveNotebook): Promise<void> {
    const { file } = notebook.sync;
    if (!file.isGone) return void this.sought.delete(notebook);
    if (this.sought.has(notebook)) return;
    this.sought.add(notebook);
    const [name] = await findFiles(this.workspace, (other) => Promise.resolve(file.isNowAt(other)));
    if (name !== undefined && file.isNowAt(name) && this.all.includes(notebook)) this.follow(notebook, name);
  }

  /** `name` is free. A notebook that cannot be opened can still be renamed. */
  rename(file: string, name: string): void {
    const notebook = this.find(file);
    const from = this.realName(notebook?.sync.file.name ?? file);
    const target = path.join(this.workspace, name);
    try {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.renameSync(path.join(this.workspace, from), target);
    } catch (error) {
      throw new InputError(`${file} cannot be renamed (${messageOf(error)}).`);
    }
    if (notebook) this.follow(notebook, name);
    else new History(this.workspace, from).rename(name);
  }

  async delete(file: string): Promise<void> {
    const notebook = this.find(file);
    notebook?.sync.look(true);
    const isGone = notebook?.sync.file.isGone;
    const name =
      notebook && isGone ? notebook.sync.file.name : this.realName(notebook?.sync.file.name ?? file);
    const real = path.join(this.workspace, name);
    try {
      const history = new History(this.workspace, name);
      if (!isGone) history.keep(readNotebookText(real, name), "deleted");
      if (notebook) history.keep(notebook.sync.text(), "deleted");
      if (!isGone) fs.rmSync(real);
    } catch (error) {
      throw new InputError(`${file} was not deleted: ${messageOf(error)}`);
    }
    if (notebook) await this.discard(notebook);
  }

  /** A new file is about to have this name, so a notebook whose file had it is at its end. */
  release(name: string): void {
    const notebook = this.all.find(({ sync }) => sync.file.name === name);
    notebook?.sync.keep("deleted");
    if (notebook) void this.discard(notebook);
  }

  private find(file: string): LiveNotebook | undefined {
    // It stays open when its file goes, so that it can be saved again.
    const named = (name: string): LiveNotebook | undefined =>
      this.all.find(({ sync }) => sync.file.name === name);
    const former = fs.existsSync(path.resolve(this.workspace, file)) ? undefined : this.formerNames.get(file);
    const known = named(file) ?? former;
    if (known) return known;
    const name = this.realName(file);
    const moved = named(name) ? undefined : this.all.find(({ sync }) => sync.file.isNowAt(name));
    if (moved) this.follow(moved, name);
    return named(name);
  }

  private realName(file: string): string {
    const name = this.nameOf(confine(this.workspace, file));
    formatOf(name);
    return name;
  }

  private follow(notebook: LiveNotebook, name: string): void {
    this.release(name);
    this.formerNames.set(notebook.sync.file.name, notebook);
    notebook.rename(name);
  }

  private discard(notebook: LiveNotebook): Promise<void> {
    this.all = this.all.filter((other) => other !== notebook);
    for (const [name, known] of this.formerNames) if (known === notebook) this.formerNames.delete(name);
    return notebook.discard();
  }
}
