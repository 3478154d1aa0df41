// Keeps an open notebook and its file the same. Ours is saved soon after each change, and what another program writes is
// merged in. Whatever either would replace goes to the history first.
import { messageOf } from "../flow/errors.ts";
import type { Cell, Notebook } from "./document/document.ts";
import { History, type VersionReason } from "./files/history.ts";
import { formatNotebook, formatOf, parseNotebook, readNotebookText } from "./files/notebook-file.ts";
import { WatchedFile } from "./files/watched-file.ts";
import { mergeCells, type Merged } from "./merge/merge-cells.ts";
import { versionOf, type Version } from "./merge/versions.ts";
import type { FileStatus } from "./protocol.ts";

const SAVE_AFTER_MS = 500;
/** A huge notebook is saved less often, so that saving takes a small part of the host's time. */
const REST_PER_SAVE = 20;
/** Between two versions that are kept only because time has passed. */
const MIN_HISTORY_GAP_MS = 5 * 60_000;
/** The saves by which another editor's older copy is recognised. */
const MAX_RECENT_SAVES = 100;

export interface SyncListener {
  changed(): void;
  /** Brings the cells' outputs up to date, and gives the cell that is running. */
  syncOutputs(): Cell | undefined;
  replaceCells(cells: Cell[]): void;
  /** `version` is the one that would take back what happened. */
  tell(notice: string, version?: string): void;
  /** The file was deleted, and another notebook now has its name. */
  replaced(): void;
}

export class FileSync {
  notebook: Notebook;
  readonly file: WatchedFile;
  readonly history: History;
  private unsaved = false;
  /** Why the file cannot be read. */
  private trouble: string | null = null;
  /** The merge with an older copy is a guess, so it is not written until the user goes on from it. */
  private awaitsConsent = false;
  private wasGone = false;
  private isAbandoned = false;
  private saveProblem: string | null = null;
  private versions: Version[];
  private saving: NodeJS.Timeout | undefined;
  private saveMs = 0;
  private keptAt = -Infinity;

  constructor(
    workspace: string,
    name: string,
    private readonly listener: SyncListener,
  ) {
    this.file = new WatchedFile(workspace, name);
    this.history = new History(workspace, name);
    this.notebook = this.file.read(true);
    this.versions = [versionOf(this.notebook.cells)];
  }

  get isScript(): boolean {
    return formatOf(this.file.name) === "percent";
  }

  get status(): FileStatus {
    const { file, trouble, unsaved, saveProblem } = this;
    const older = `${file.name} was saved from a copy that lacks edits made here. Both are shown.`;
    return {
      file: file.name,
      unsaved,
      saveProblem,
      conflict: trouble ?? (this.awaitsConsent ? older : null),
      conflictKind: trouble
        ? this.wasGone
          ? "removed"
          : "unreadable"
        : this.awaitsConsent
          ? "older copy"
          : null,
      example: this.isExample,
    };
  }

  /** Running an example must not change a checkout, so its file is left alone until the user edits or saves it. */
  private get isExample(): boolean {
    return (this.notebook.metadata.flowscope as { example?: unknown } | null | undefined)?.example === true;
  }

  edited(): void {
    this.awaitsConsent = false;
    if (this.isExample) {
      const { flowscope: _example, ...metadata } = this.notebook.metadata;
      this.notebook.metadata = metadata;
    }
    this.saveSoon();
  }

  outputsChanged(): void {
    if (!this.isScript && !this.isExample) this.saveSoon();
  }

  saveNow(): void {
    this.edited();
    this.save();
  }

  /** Unless `thorough`, it trusts the file's times. */
  look(thorough = false): void {
    if (this.isAbandoned) return;
    const before = this.trouble;
    try {
      if (this.file.hasChanged(thorough)) this.follow();
      this.trouble = null;
      this.wasGone = false;
      if (before !== null && this.unsaved) this.saveSoon();
    } catch (error) {
      this.trouble = messageOf(error);
      this.wasGone = this.file.isGone;
    }
    if (this.trouble !== before) this.listener.changed();
  }

  resolve(keep: "ours" | "theirs" | "both"): void {
    if (this.status.conflict === null) return;
    if (keep === "ours") {
      if (!this.file.isGone) this.keep("overwritten", () => readNotebookText(this.file.path, this.file.name));
      this.edited();
      return this.save(this.trouble !== null);
    }
    if (keep === "both") this.listener.tell(`Your version is in ${this.file.writeBeside(this.text())}.`);
    const read = this.file.read(true);
    this.keep("unsaved");
    this.versions = [this.adopt(read).version];
    Object.assign(this, { trouble: null, awaitsConsent: false, saveProblem: null });
    this.saveSoon();
  }

  restore(id: string): void {
    const read = parseNotebook(this.history.read(id), this.file.name);
    const before = this.history.keep(this.text(), "restored");
    this.adopt(read);
    this.listener.tell("An earlier version was restored.", before);
    this.edited();
  }

  /** Gives the version's id, or nothing if the history cannot be written, which must not stop the work. */
  keep(reason: VersionReason, text = () => this.text()): string | undefined {
    this.keptAt = performance.now();
    try {
      return this.history.keep(text(), reason);
    } catch (error) {
      console.error(`No earlier version of ${this.file.name} was kept: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The file has this name now. */
  rename(name: string): void {
    this.file.name = name;
    this.history.rename(name);
    this.look();
    this.listener.changed();
  }

  /** What cannot go into the file goes beside it, or to the history if the user has removed the file. */
  flush(): void {
    this.save();
    if (this.isExample && this.text() !== this.file.text) this.keep("unsaved");
    if (this.wasGone && this.keep("deleted") && !this.unsaved) return;
    if (!this.unsaved) return;
    try {
      const copy = this.file.writeBeside(this.text());
      this.unsaved = false;
      console.error(`${this.status.conflict ?? this.saveProblem} What was not saved is in ${copy}.`);
    } catch (error) {
      console.error(messageOf(error));
    }
  }

  /** Ends the saving. */
  abandon(): void {
    this.isAbandoned = true;
    clearTimeout(this.saving);
  }

  text(): string {
    this.listener.syncOutputs();
    return formatNotebook(this.notebook, this.file.name);
  }

  save(overwrite = false): void {
    clearTimeout(this.saving);
    this.saving = undefined;
    const began = performance.now();
    if (overwrite) Object.assign(this, { trouble: null, wasGone: false });
    else this.look(true);
    const text = this.text();
    this.unsaved = overwrite || (this.unsaved && text !== this.file.text);
    const isHeld = this.status.conflict !== null;
    if (this.unsaved && this.isHistoryDue)
      this.keep(isHeld ? "unsaved" : "edits", () => (isHeld ? text : this.file.text));
    try {
      if (this.unsaved && !isHeld) this.write(text);
      this.saveProblem = null;
    } catch (error) {
      this.saveProblem = messageOf(error);
    }
    this.saveMs = performance.now() - began;
    this.listener.changed();
  }

  private get isHistoryDue(): boolean {
    return performance.now() - this.keptAt >= MIN_HISTORY_GAP_MS;
  }

  private write(text: string): void {
    this.file.write(text);
    this.unsaved = false;
    this.versions.push(versionOf(this.notebook.cells));
    if (this.versions.length > MAX_RECENT_SAVES) this.versions.splice(1, 1);
  }

  private saveSoon(): void {
    if (this.isAbandoned) return;
    this.unsaved = true;
    this.saving ??= setTimeout(() => this.save(), Math.max(SAVE_AFTER_MS, this.saveMs * REST_PER_SAVE));
    this.listener.changed();
  }

  private follow(): void {
    const { name } = this.file;
    const read = this.file.read(false);
    const before = this.text();
    const isOwn = this.unsaved || this.versions.length > 1 || this.isExample;
    const version =
      isOwn || this.wasGone || this.isHistoryDue ? this.keep("outside", () => before) : undefined;
    const known = new Set(this.notebook.cells.map(({ source }) => source.trim()));
    if (this.wasGone && !read.cells.some(({ source }) => source !== "" && known.has(source.trim()))) {
      this.listener.replaced();
      this.listener.replaceCells(read.cells);
      Object.assign(this, { notebook: read, versions: [versionOf(read.cells)], awaitsConsent: false });
      return this.saveSoon();
    }
    const merged = this.merge(read, this.versions);
    this.versions = [merged.version];
    const differs = this.text() !== this.file.text;
    this.awaitsConsent = differs && (this.awaitsConsent || merged.fromOlderCopy);
    const clashes = merged.clashes.map((cell) => merged.cells.indexOf(cell) + 1).join(", ");
    if (clashes !== "") {
      this.listener.tell(
        `${name} was changed on disk in lines that were edited here. Both versions are kept, the file's under yours: see cell ${clashes}.`,
      );
    } else if (merged.replacesOurs)
      this.listener.tell(`${name} was changed on disk, which replaced some of what was done here.`, version);
    if (differs && !this.isExample) this.saveSoon();
    else this.unsaved = false;
    this.listener.changed();
  }

  /** Takes all of `read`, and keeps only the identity of our cells and the output of one that runs. */
  private adopt(read: Notebook): Merged {
    this.listener.syncOutputs();
    return this.merge(read, [versionOf(this.notebook.cells)]);
  }

  private merge(read: Notebook, versions: Version[]): Merged {
    const running = this.listener.syncOutputs();
    const { isScript } = this;
    const merged = mergeCells({ versions, ours: this.notebook.cells, theirs: read.cells, isScript, running });
    this.listener.replaceCells(merged.cells);
    this.notebook = { ...read, cells: merged.cells };
    return merged;
  }
}
