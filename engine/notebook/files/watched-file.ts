import fs from "node:fs";
import path from "node:path";
import { confine } from "../../system/confine.ts";
import { InputError } from "../../system/input-error.ts";
import type { Notebook } from "../document/document.ts";
import { parseNotebook, readNotebookText } from "./notebook-file.ts";
import { writeText } from "./text-file.ts";

/** A notebook's file, which others may write too. It knows what the file held when it was last read or saved. */
export class WatchedFile {
  text = "";
  private stamp = "";
  /** What a rename leaves as it was. */
  private identity = "";

  constructor(
    private readonly workspace: string,
    public name: string,
  ) {}

  /** Looked up each time, since a link may have been put in its way. */
  get path(): string {
    return confine(this.workspace, this.name);
  }

  get isGone(): boolean {
    return this.stats() === undefined;
  }

  /** Whether this is the file under another name. */
  isNowAt(file: string): boolean {
    const isSameFormat = path.extname(file).toLowerCase() === path.extname(this.name).toLowerCase();
    return isSameFormat && this.isGone && identityOf(this.stats(file)) === this.identity;
  }

  /** An empty file may be half written, or what a full disk has left. */
  read(mayBeEmpty: boolean): Notebook {
    const stats = this.stats();
    const text = readNotebookText(this.path, this.name);
    if (!mayBeEmpty && text === "") throw new InputError(`${this.name} was emptied on disk.`);
    const notebook = parseNotebook(text, this.name);
    this.text = text;
    this.note(stats);
    return notebook;
  }

  /** Whether somebody else has written it. Unless `thorough`, it trusts the file's times. */
  hasChanged(thorough: boolean): boolean {
    const stats = this.stats();
    if (!stats) throw new InputError(`${this.name} was removed.`);
    if (stampOf(stats) === this.stamp && !thorough) return false;
    if (readNotebookText(this.path, this.name) !== this.text) return true;
    this.note(stats);
    return false;
  }

  write(text: string): void {
    writeText(confine(this.workspace, this.name, "may be new"), this.name, text);
    // With no stamp the next look reads the file, and so notices a write that came just after ours.
    Object.assign(this, { text, stamp: "", identity: identityOf(this.stats()) });
  }

  /** Gives the name of the new file. */
  writeBeside(text: string): string {
    for (let number = 1; ; number++) {
      const name = this.name.replace(/\.\w+$/, `.unsaved-${number}$&`);
      const file = confine(this.workspace, name, "may be new");
      if (fs.existsSync(file)) continue;
      writeText(file, name, text);
      return name;
    }
  }

  private note(stats: fs.Stats | undefined): void {
    this.stamp = stats ? stampOf(stats) : "";
    this.identity = identityOf(stats);
  }

  private stats(file = this.name): fs.Stats | undefined {
    try {
      return fs.statSync(path.resolve(this.workspace, file));
    } catch {
      return undefined;
    }
  }
}

function identityOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "none";
}

function stampOf(stats: fs.Stats): string {
  return `${identityOf(stats)} ${stats.ctimeMs}`;
}
