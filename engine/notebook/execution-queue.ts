import { messageOf } from "../flow/errors.ts";
import { now } from "../system/clock.ts";
import { languageOf, type Cell, type Notebook, type Output } from "./document/document.ts";
import type { Kernel, KernelListener } from "./kernel-process.ts";
import { PythonKernel, type PythonOptions } from "./python-kernel.ts";
import { startTypeScriptKernel } from "./typescript-kernel.ts";
import type { KernelEvent, Prompt, Variable } from "./kernel/messages.ts";
import { OutputLog, stream } from "./document/output-log.ts";

/** How long a kernel may take to quit before it is killed, and to answer an interrupt before the user is told. */
const MAX_STOP_MS = 5000;
const STUCK =
  "The cell has not stopped: it is in code that cannot be interrupted, or it caught the interrupt. Wait for it, or press Restart, which loses the variables.";

/** The latest execution of a cell in the present kernel. */
export interface LastExecution {
  count: number;
  source: string;
  /** The executions whose variables it read. */
  uses: number[];
  /** What the kernel has found to be wrong with it. */
  outdated?: "stale" | "old run";
  started: number;
  finished: number | null;
}

export interface ExecutionListener {
  /** `saved` says that the change belongs in the file. */
  changed(saved: boolean): void;
  /** Hears all output, before any limit. */
  output?(output: Output): void;
}

/** Runs a notebook's cells one at a time in its kernel, which it starts when the first is asked for. */
export class ExecutionQueue {
  readonly ran = new Map<string, LastExecution>();
  readonly variables = new Map<string, Variable>();
  /** Each cell as it read when it was asked for. */
  queue: { cell: Cell; source: string }[] = [];
  running: Cell | undefined;
  stopping = false;
  runsInProgress = 0;
  /** Why the last kernel is gone, if nobody asked for that, or why this one does not stop. */
  loss: string | null = null;
  /** What the running cell waits for its user to answer. */
  prompt: Prompt | null = null;
  private kernel: Kernel | undefined;
  private interrupted = false;
  private exiting: Promise<void> | undefined;
  private readonly logs = new Map<string, { cell: Cell; log: OutputLog }>();
  private readonly unread = new Set<string>();
  private latest = "";
  private count = 0;
  private stuck: NodeJS.Timeout | undefined;
  private onIdle: ((failed: Cell | undefined) => void) | undefined;

  constructor(
    private readonly workspace: string,
    /** A rename changes it, for the kernels that start afterwards. */
    public file: string,
    private readonly notebook: () => Notebook,
    private readonly listener: ExecutionListener,
    private readonly options: PythonOptions = {},
  ) {}

  get started(): boolean {
    return this.kernel !== undefined;
  }

  /** It answers an editor's questions, once a cell has started it. */
  get python(): PythonKernel | undefined {
    return this.kernel instanceof PythonKernel ? this.kernel : undefined;
  }

  run(cells: Cell[]): void {
    for (const cell of cells.filter(({ kind }) => kind === "code")) {
      const waiting = this.queue.find((entry) => entry.cell === cell);
      if (waiting) waiting.source = cell.source;
      else this.queue.push({ cell, source: cell.source });
    }
    this.advance();
  }

  /** Gives the cell that failed, if any did. */
  runToEnd(cells: Cell[]): Promise<Cell | undefined> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      this.run(cells);
    });
  }

  interrupt(): void {
    this.queue = [];
    const { kernel } = this;
    if (kernel && this.running && !this.stopping) {
      Object.assign(this, { stopping: true, interrupted: true, prompt: null });
      kernel.send({ t: "interrupt" });
      // The variables may have cost hours, so only the user restarts the kernel.
      this.stuck = setTimeout(() => {
        Object.assign(this, { stopping: false, loss: STUCK });
        this.listener.changed(false);
      }, MAX_STOP_MS);
    }
    this.listener.changed(false);
  }

  answer(text: string): void {
    const { prompt, running, kernel } = this;
    if (!prompt || !running) return;
    this.prompt = null;
    this.add(running.id, stream("stdout", `${prompt.text}${prompt.password ? "········" : text}\n`), 0);
    kernel?.send({ t: "input", text });
  }

  /** Ends the kernel. Runs in progress are left interrupted, unless it is to `waitForRuns`. The next cell starts another. */
  stop(waitForRuns = false): Promise<void> {
    const { kernel } = this;
    this.queue = [];
    if (!kernel) return Promise.resolve();
    kernel.send({ t: "quit", waitForRuns });
    // The runs of Python cells have processes of their own, and need no waiting for.
    const timer = waitForRuns && !this.python ? undefined : setTimeout(() => void kernel.kill(), MAX_STOP_MS);
    this.exiting = kernel.exited.then(() => clearTimeout(timer));
    this.listener.changed(false);
    return this.exiting;
  }

  clearOutputs(cell: Cell): void {
    Object.assign(cell, { outputs: [], count: cell === this.running ? cell.count : null });
    if (this.logs.has(cell.id)) this.logs.set(cell.id, { cell, log: new OutputLog() });
  }

  /** Brings the cells' outputs up to date. It is done on demand, since output can come in many pieces between two reads. */
  syncOutputs(): void {
    for (const id of this.unread) {
      const { cell, log } = this.logs.get(id) ?? {};
      if (cell && log) cell.outputs = log.outputs;
    }
    this.unread.clear();
  }

  private advance(): void {
    this.listener.changed(false);
    if (this.running || this.exiting) return;
    const next = this.queue.shift();
    if (!next) return this.onIdle?.(undefined);
    const { cell, source } = next;
    const position = this.notebook().cells.indexOf(cell) + 1;
    if (position === 0 || cell.kind !== "code") return this.advance();
    this.kernel ??= this.start();
    const count = ++this.count;
    this.running = Object.assign(cell, { count, outputs: [] });
    this.latest = cell.id;
    this.logs.set(cell.id, { cell, log: new OutputLog() });
    this.ran.set(cell.id, { count, source, uses: [], started: now(), finished: null });
    this.kernel.send({ t: "run", count, cell: cell.id, position, source });
    this.listener.changed(true);
  }

  private start(): Kernel {
    const { workspace, file } = this;
    this.loss = null;
    const listener: KernelListener = {
      event: (event, bytes) => this.onKernelEvent(event, bytes),
      printed: (name, text) => this.add(this.latest, stream(name, text), 0),
    };
    let kernel: Kernel;
    try {
      kernel =
        languageOf(this.notebook()) === "python"
          ? new PythonKernel(workspace, file, listener, this.options)
          : startTypeScriptKernel(workspace, file, listener);
    } catch (error) {
      // It fails its cell as any other lost kernel does, so that the queue is not left waiting.
      const exited = Promise.resolve(`The kernel could not start: ${messageOf(error)}`);
      kernel = { exited, send() {}, kill: () => Promise.resolve() };
    }
    void kernel.exited.then((how) => this.onKernelExit(how));
    return kernel;
  }

  private onKernelEvent(event: KernelEvent, bytes: number): void {
    if (event.t === "clear" || (event.t === "output" && event.replace)) this.clearLog(event.cell);
    if (event.t === "output") return this.add(event.cell, event.output, bytes, event.display);
    if (event.t === "update") return this.update(event, bytes);
    if (event.t === "stopping") clearTimeout(this.stuck);
    if (event.t === "runs") this.runsInProgress = event.inProgress;
    if (event.t === "prompt") this.prompt = { text: event.text, password: event.password };
    if (event.t === "uses" || event.t === "outdated") {
      const found = event.t === "uses" ? { uses: event.uses } : { outdated: event.why };
      for (const ran of this.ran.values()) if (ran.count === event.count) Object.assign(ran, found);
    }
    if (event.t === "done") {
      for (const name of event.removed ?? []) this.variables.delete(name);
      for (const variable of event.variables) this.variables.set(variable.name, variable);
      this.finish(event.failed);
    }
    this.listener.changed(false);
  }

  private clearLog(cell: string): void {
    const entry = this.logs.get(cell);
    if (entry) entry.log = new OutputLog();
    this.unread.add(cell);
    this.listener.changed(true);
  }

  private update({ display, data, metadata }: KernelEvent & { t: "update" }, bytes: number): void {
    for (const [cell, { log }] of this.logs)
      if (log.update(display, { data, metadata }, bytes)) this.unread.add(cell);
    this.listener.output?.({ output_type: "display_data", data, metadata });
    this.listener.changed(true);
  }

  private add(cell: string, output: Output, bytes: number, display?: string): void {
    this.logs.get(cell)?.log.add(output, bytes, display);
    this.unread.add(cell);
    this.listener.output?.(output);
    this.listener.changed(true);
  }

  private finish(failed: boolean): void {
    const { running } = this;
    const ran = running && this.ran.get(running.id);
    if (ran) ran.finished = now();
    clearTimeout(this.stuck);
    // What was asked for after an interrupt or a restart is still wanted.
    if (failed && !this.interrupted && !this.exiting) this.queue = [];
    if (this.loss === STUCK) this.loss = null;
    Object.assign(this, { running: undefined, stopping: false, interrupted: false, prompt: null });
    if (failed) this.onIdle?.(running);
    this.advance();
  }

  private onKernelExit(how: string): void {
    if (!this.exiting) {
      const runs =
        this.runsInProgress > 0 ? " The runs that it had started are interrupted, and can be resumed." : "";
      this.loss = how + runs;
    }
    if (this.running) {
      const evalue = (!this.exiting && this.loss) || "The kernel was restarted.";
      const traceback = [`KernelEnded: ${evalue}`];
      this.add(this.running.id, { output_type: "error", ename: "KernelEnded", evalue, traceback }, 0);
    }
    const asked = this.exiting ? this.queue : [];
    this.syncOutputs();
    for (const map of [this.ran, this.variables, this.logs]) map.clear();
    Object.assign(this, { kernel: undefined, exiting: undefined, count: 0, runsInProgress: 0, queue: [] });
    this.finish(this.running !== undefined);
    this.queue = asked;
    this.advance();
  }
}
