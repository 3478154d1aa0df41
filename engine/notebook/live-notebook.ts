import { messageOf } from "../flow/errors.ts";
import { InputError } from "../system/input-error.ts";
import { ChangeFeed } from "./change-feed.ts";
import { foreignLanguage, languageOf, newCell, type Cell, type Notebook } from "./document/document.ts";
import { formatOf } from "./files/notebook-file.ts";
import { WatchedFile } from "./files/watched-file.ts";
import type { CellView, NotebookAction, NotebookChanges, NotebookStatus } from "./protocol.ts";
import { ExecutionQueue } from "./execution-queue.ts";
import { outdatedCells } from "./staleness.ts";

const SAVE_AFTER_MS = 500;
/** A huge notebook is saved less often, so that saving takes a small part of the host's time. */
const REST_PER_SAVE = 20;

/** An open notebook. It belongs to the host, so every window shows the same one and none has to stay. */
export class LiveNotebook {
  notebook: Notebook;
  readonly executions: ExecutionQueue;
  private readonly file: WatchedFile;
  private readonly feed = new ChangeFeed();
  /** For undo, which brings back outputs and metadata too. */
  private readonly removed = new Map<string, Cell>();
  private unsaved = false;
  private conflict: string | null = null;
  private saveProblem: string | null = null;
  private notice: string | null = null;
  private saving: NodeJS.Timeout | undefined;
  private saveMs = 0;

  constructor(workspace: string, name: string) {
    this.file = new WatchedFile(workspace, name);
    this.notebook = this.file.read(true);
    this.file.holds(this.notebook);
    const keepsOutputs = formatOf(name) === "ipynb";
    this.executions = new ExecutionQueue(workspace, this.file.path, () => this.notebook, {
      changed: (saved) => this.changed(saved && keepsOutputs),
    });
  }

  async changes(since: number): Promise<NotebookChanges> {
    await this.feed.wait(since);
    this.lookAtDisk(false);
    const { executions, notebook } = this;
    executions.syncOutputs();
    const outdated = outdatedCells(notebook.cells, executions.ran);
    const queued = new Set(executions.queue.map(({ cell }) => cell));
    const views = notebook.cells.map((cell): CellView => {
      const { id, kind, source, count, attachments, laterType, outputs } = cell;
      const { started = null, finished = null } = executions.ran.get(id) ?? {};
      const state = cell === executions.running ? "running" : queued.has(cell) ? "queued" : "idle";
      return {
        id,
        kind,
        source,
        count,
        attachments,
        laterType,
        state,
        outdated: outdated.get(id) ?? null,
        prompt: cell === executions.running ? executions.prompt : null,
        started,
        finished,
        outputs,
      };
    });
    return this.feed.changes(since, views, [...executions.variables.values()], this.status());
  }

  act(actions: NotebookAction[]): number {
    for (const action of actions) this.apply(action);
    this.changed(false);
    return this.feed.revision;
  }

  /** What cannot go into the file goes beside it. */
  async close(): Promise<void> {
    this.save();
    await this.executions.stop();
    this.save();
    if (!this.unsaved) return;
    try {
      const copy = this.file.writeBeside(this.notebook);
      this.file.holds(this.notebook);
      console.error(`${this.conflict ?? this.saveProblem} What was not saved is in ${copy}.`);
    } catch (error) {
      console.error(messageOf(error));
    }
  }

  private apply(action: NotebookAction): void {
    const { executions } = this;
    const foreign = foreignLanguage(this.notebook);
    if (foreign && action.t !== "resolve") throw new InputError(foreign);
    const chosen = (ids: string[]): Cell[] => ids.flatMap((id) => this.find(id) ?? []);
    switch (action.t) {
      case "run":
        return executions.run(chosen(action.ids));
      case "clear":
        for (const cell of chosen(action.ids)) executions.clearOutputs(cell);
        return this.changed(true);
      case "interrupt":
        return executions.interrupt();
      case "input":
        return executions.answer(action.text);
      case "restart":
        return void executions.stop();
      case "save":
        return this.save();
      case "dismiss":
        this.notice = null;
        executions.loss = null;
        return;
      case "resolve":
        return this.resolve(action.keep);
      default:
        this.edit(action);
        return this.changed(true);
    }
  }

  private edit(action: Extract<NotebookAction, { id: string }>): void {
    const { id } = action;
    const present = this.find(id);
    if (action.t === "place") {
      if (!/^[\w-]{1,64}$/.test(id)) throw new InputError(`"${id}" cannot be a cell's id.`);
      return this.place(
        present ?? this.removed.get(id) ?? newCell(action.kind, action.source, id),
        action.at,
      );
    }
    if (action.t === "write") {
      const cell = present ?? this.removed.get(id) ?? newCell("code", action.base, id);
      if (!present) this.place(cell, this.notebook.cells.length);
      const clashes = cell.source !== action.base && cell.source !== action.source;
      if (clashes) this.place(newCell(cell.kind, cell.source), this.notebook.cells.indexOf(cell) + 1);
      if (clashes)
        this.notice =
          "A cell was changed in two places at once. Both versions are kept, one under the other.";
      else if (!present)
        this.notice = "A cell was edited here and removed elsewhere. It is now the last one.";
      cell.source = action.source;
    } else if (present && action.t === "retype") {
      // Its outputs are only out of sight, since one stray key can do this.
      present.kind = action.kind;
    } else if (present) {
      this.removed.set(id, present);
      this.notebook.cells = this.notebook.cells.filter((cell) => cell !== present);
    }
  }

  private find(id: string): Cell | undefined {
    return this.notebook.cells.find((cell) => cell.id === id);
  }

  private place(cell: Cell, at: number): void {
    this.notebook.cells = this.notebook.cells.filter((other) => other !== cell).toSpliced(at, 0, cell);
  }

  private changed(unsaved: boolean): void {
    this.feed.touch();
    if (!unsaved) return;
    this.unsaved = true;
    this.saving ??= setTimeout(() => this.save(), Math.max(SAVE_AFTER_MS, this.saveMs * REST_PER_SAVE));
  }

  private save(overwrite = false): void {
    clearTimeout(this.saving);
    this.saving = undefined;
    const began = performance.now();
    this.executions.syncOutputs();
    this.unsaved = overwrite || this.file.differsFrom(this.notebook);
    if (overwrite) this.conflict = null;
    else this.lookAtDisk(true);
    try {
      if (this.unsaved && !this.conflict) this.file.write(this.notebook);
      this.unsaved &&= this.conflict !== null;
      this.saveProblem = null;
    } catch (error) {
      this.saveProblem = messageOf(error);
    }
    this.saveMs = performance.now() - began;
    this.feed.touch();
  }

  /** With nothing of ours to lose, the notebook follows the file. */
  private lookAtDisk(thorough: boolean): void {
    const before = this.conflict;
    this.conflict = this.file.outsideChange(thorough);
    if (this.conflict && !this.unsaved) this.follow(false);
    if (this.conflict !== before) this.feed.touch();
  }

  private resolve(keep: "ours" | "theirs" | "both"): void {
    if (!this.conflict) return;
    if (keep === "ours") return this.save(true);
    this.executions.syncOutputs();
    if (keep === "both") this.notice = `Your version is in ${this.file.writeBeside(this.notebook)}.`;
    this.follow(true);
  }

  /** An empty file may be half written, or what a full disk has left, so it is taken only when `asked`. */
  private follow(asked: boolean): void {
    let read: Notebook;
    try {
      read = this.file.read(asked);
    } catch {
      // The conflict stays, and says what is wrong with the file.
      return;
    }
    const spare = new Set(this.notebook.cells);
    const percent = formatOf(this.file.name) === "percent";
    // The kernel knows cells by identity. A percent file has no ids or outputs, so its cells are known by their text.
    const cells = read.cells.map((cell) => {
      const same = [...spare].find((old) =>
        percent ? old.source === cell.source && old.kind === cell.kind : old.id === cell.id,
      );
      if (!same) return cell;
      spare.delete(same);
      return Object.assign(same, percent ? { stored: cell.stored } : cell);
    });
    for (const cell of spare) this.removed.set(cell.id, cell);
    this.notebook = { ...read, cells };
    this.file.holds(this.notebook);
    Object.assign(this, { conflict: null, unsaved: false, saveProblem: null });
    this.feed.touch();
  }

  private status(): NotebookStatus {
    const { executions, unsaved, conflict, saveProblem } = this;
    const busy = executions.running !== undefined || executions.queue.length > 0;
    return {
      language: languageOf(this.notebook),
      kernel: executions.stopping ? "stopping" : busy ? "busy" : executions.started ? "idle" : "off",
      runsInProgress: executions.runsInProgress,
      unsaved,
      conflict,
      saveProblem,
      notice: this.notice ?? executions.loss,
      foreign: foreignLanguage(this.notebook),
    };
  }
}
