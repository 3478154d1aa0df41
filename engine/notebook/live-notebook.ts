import { InputError } from "../system/input-error.ts";
import { CELL_LIMIT, CellEdits, type Clipboard } from "./cell-edits.ts";
import { ChangeFeed } from "./change-feed.ts";
import { foreignLanguage, languageOf, type Cell, type Notebook } from "./document/document.ts";
import { FileSync } from "./file-sync.ts";
import type {
  ActionRequest,
  CellEdit,
  CellView,
  NotebookAction,
  NotebookChanges,
  NotebookStatus,
} from "./protocol.ts";
import { ExecutionQueue } from "./execution-queue.ts";
import { outdatedCells } from "./staleness.ts";

/** An open notebook. It belongs to the host, so every window shows the same one and none has to stay. */
export class LiveNotebook {
  readonly sync: FileSync;
  readonly executions: ExecutionQueue;
  private readonly edits: CellEdits;
  private readonly feed = new ChangeFeed();
  /** The number of each window's latest request. */
  private readonly requests = new Map<string, number>();
  private notice: { text: string; undoneBy?: string | undefined } | null = null;

  constructor(workspace: string, name: string, clipboard: Clipboard) {
    const tell = (text: string, undoneBy?: string): void => {
      this.notice = { text, undoneBy };
    };
    this.edits = new CellEdits(() => this.notebook, clipboard, tell);
    this.sync = new FileSync(workspace, name, {
      tell,
      changed: () => this.feed.touch(),
      syncOutputs: () => (this.executions.syncOutputs(), this.executions.running),
      replaceCells: (cells) => this.edits.replace(cells),
      replaced: () => void this.executions.stop(),
    });
    this.executions = new ExecutionQueue(workspace, this.sync.file.path, () => this.notebook, {
      changed: (saved) => {
        this.feed.touch();
        if (saved) this.sync.outputsChanged();
      },
    });
  }

  get notebook(): Notebook {
    return this.sync.notebook;
  }

  get session(): string {
    return this.feed.session;
  }

  async changes(since: number): Promise<NotebookChanges> {
    await this.feed.wait(since);
    this.sync.look();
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

  /** None is taken if the text of one is refused, so that merging two cells cannot lose the second. */
  act(actions: NotebookAction[], request?: ActionRequest): number {
    if (request && request.number <= (this.requests.get(request.window) ?? 0)) return this.feed.revision;
    for (const action of actions) if ("id" in action) this.edits.check(action);
    if (request) this.requests.set(request.window, request.number);
    this.feed.touch();
    for (const action of actions) this.apply(action);
    return this.feed.revision;
  }

  rename(name: string): void {
    this.sync.rename(name);
    this.executions.file = this.sync.file.path;
  }

  async close(): Promise<void> {
    this.sync.save();
    await this.executions.stop();
    this.sync.flush();
  }

  /** For a notebook whose file is gone for good. Nothing more is saved. */
  async discard(): Promise<void> {
    this.sync.abandon();
    this.feed.touch();
    await this.executions.stop();
  }

  private apply(action: NotebookAction): void {
    const { executions, sync } = this;
    const foreign = foreignLanguage(this.notebook);
    if (foreign && !/^(resolve|dismiss|copy)$/.test(action.t)) throw new InputError(foreign);
    const chosen = (ids: string[]): Cell[] => ids.flatMap((id) => this.edits.find(id) ?? []);
    switch (action.t) {
      case "run":
        return this.run(chosen(action.ids));
      case "clear":
        if (!sync.isScript) sync.keep("cleared");
        for (const cell of chosen(action.ids)) executions.clearOutputs(cell);
        return sync.outputsChanged();
      case "interrupt":
        return executions.interrupt();
      case "input":
        return executions.answer(action.text);
      case "restart":
        return void executions.stop();
      case "save":
        return sync.saveNow();
      case "dismiss":
        this.notice = null;
        executions.loss = null;
        return;
      case "resolve":
        return sync.resolve(action.keep);
      case "restore":
        return sync.restore(action.version);
      case "copy":
        executions.syncOutputs();
        return this.edits.apply(action);
      default:
        return this.edit(action);
    }
  }

  private edit(edit: CellEdit): void {
    // Shift+Enter on the last cell adds an empty one. Running a notebook through is no reason to write its file.
    const isBlankEnd =
      edit.t === "place" &&
      edit.source === "" &&
      edit.at >= this.notebook.cells.length &&
      !this.edits.find(edit.id);
    this.edits.apply(edit);
    if (!isBlankEnd || this.edits.find(edit.id)?.source !== "") this.sync.edited();
  }

  /** Running an empty cell takes away what its last text gave, and needs no kernel. */
  private run(cells: Cell[]): void {
    const { executions } = this;
    const isEmpty = ({ source }: Cell): boolean => source.trim() === "";
    executions.syncOutputs();
    for (const cell of cells.filter(isEmpty)) {
      if (cell === executions.running || cell.kind !== "code") continue;
      executions.queue = executions.queue.filter((entry) => entry.cell !== cell);
      executions.clearOutputs(cell);
      executions.ran.delete(cell.id);
      this.sync.outputsChanged();
    }
    executions.run(cells.filter((cell) => !isEmpty(cell)));
  }

  private status(): NotebookStatus {
    const { executions, notice } = this;
    const busy = executions.running !== undefined || executions.queue.length > 0;
    return {
      language: languageOf(this.notebook),
      kernel: executions.stopping ? "stopping" : busy ? "busy" : executions.started ? "idle" : "off",
      runsInProgress: executions.runsInProgress,
      ...this.sync.status,
      notice: notice?.text ?? executions.loss,
      undoneBy: notice?.undoneBy ?? null,
      foreign: foreignLanguage(this.notebook),
      cellLimit: CELL_LIMIT,
    };
  }
}
