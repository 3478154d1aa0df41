import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../flow/errors.ts";
import { confine } from "../../system/confine.ts";
import type { Notebook } from "../document/document.ts";
import { formatNotebook, parseNotebook, readNotebookText } from "./notebook-file.ts";
import { writeText } from "./text-file.ts";

/** A notebook's file, which others may write too. It knows what the file held when it was last read or saved. */
export class WatchedFile {
  private text: string | undefined;
  /** That text as we would write it. A file that was only looked at keeps its own layout. */
  private ours = "";
  private stamp = "";

  constructor(
    private readonly workspace: string,
    readonly name: string,
  ) {}

  /** Looked up each time, since a link may have been put in its way. */
  get path(): string {
    return confine(this.workspace, this.name);
  }

  read(mayBeEmpty: boolean): Notebook {
    const stamp = this.currentStamp();
    const text = readNotebookText(this.path, this.name);
    const notebook = parseNotebook(text, this.name);
    if (!mayBeEmpty && text === "") throw new Error(`${this.name} is empty.`);
    Object.assign(this, { stamp, text });
    return notebook;
  }

  /** Notes that this notebook is what the file holds. */
  holds(notebook: Notebook): void {
    this.ours = formatNotebook(notebook, this.name);
  }

  differsFrom(notebook: Notebook): boolean {
    return formatNotebook(notebook, this.name) !== this.ours;
  }

  /** What somebody else has done to it, if anything. Unless `thorough`, it trusts the file's times. */
  outsideChange(thorough: boolean): string | null {
    const stamp = this.currentStamp();
    if (stamp === this.stamp && !thorough) return null;
    if (stamp === "") return `${this.name} was removed or renamed.`;
    try {
      const text = readNotebookText(this.path, this.name);
      // Parsed, so that damage is told as such.
      if (text !== this.text && parseNotebook(text, this.name)) return `${this.name} was changed on disk.`;
    } catch (error) {
      return messageOf(error);
    }
    this.stamp = stamp;
    return null;
  }

  write(notebook: Notebook): void {
    const text = formatNotebook(notebook, this.name);
    writeText(confine(this.workspace, this.name, "may be new"), this.name, text);
    // With no stamp the next look reads the file, and so notices a write that came just after ours.
    Object.assign(this, { text, ours: text, stamp: "unknown" });
  }

  /** Gives the name of the new file. */
  writeBeside(notebook: Notebook): string {
    for (let number = 1; ; number++) {
      const name = this.name.replace(/\.\w+$/, `.unsaved-${number}$&`);
      const file = confine(this.workspace, name, "may be new");
      if (fs.existsSync(file)) continue;
      writeText(file, name, formatNotebook(notebook, name));
      return name;
    }
  }

  private currentStamp(): string {
    const stats = fs.statSync(path.join(this.workspace, this.name), { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
  }
}
