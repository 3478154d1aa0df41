import type { MimeBundle, Output } from "../document/document.ts";
import { isJsonType } from "../document/formats.ts";
import { stream, tooLarge } from "../document/output-log.ts";
import type { CellRequest, KernelEvent } from "../kernel/messages.ts";
import type { CellReport, Display, JupyterMessage, JupyterRequest } from "./messages.ts";

interface Running {
  request: CellRequest;
  /** SIGINT is ignored until the kernel has begun the cell, and kills one that is still starting. */
  begun: boolean;
  interrupted: boolean;
  /** It was interrupted before it was sent. */
  skipped: boolean;
  showedError: boolean;
  report?: CellReport;
}

const INTERRUPTED = { ename: "KeyboardInterrupt", evalue: "The cell was interrupted." };
const UNFINISHED = { ename: "KernelError", evalue: "IPython did not finish the cell." };

/** One kernel's cells, as Jupyter's requests and messages. Each that is run ends with one `done`. */
export class JupyterSession {
  ready = false;
  private running: Running | undefined;
  /** By the id of its request. A thread may print long after its cell has ended. */
  private readonly cells = new Map<string | null, string>();
  /** The cells whose next output replaces all that they show. */
  private readonly clearing = new Set<string>();
  /** For each name, the execution of each cell that assigned it, the latest last. */
  private readonly assigners = new Map<string, CellRequest[]>();

  /** Without `allowInput`, `input()` raises. */
  constructor(
    private readonly send: (request: JupyterRequest) => void,
    private readonly emit: (event: KernelEvent, bytes?: number) => void,
    private readonly allowInput: boolean,
  ) {}

  get idle(): boolean {
    return this.ready && !this.running;
  }

  run(request: CellRequest): void {
    this.running = { request, begun: false, interrupted: false, skipped: false, showedError: false };
    this.cells.set(idOf(request), request.cell);
    this.clearing.delete(request.cell);
    if (this.ready) this.execute(this.running);
  }

  interrupt(): void {
    if (!this.running) return;
    this.running.interrupted = true;
    if (this.running.begun) this.send({ type: "interrupt" });
  }

  input(value: string): void {
    this.send({ channel: "stdin", type: "input_reply", id: crypto.randomUUID(), content: { value } });
  }

  receive(message: JupyterMessage, bytes: number): void {
    const { running } = this;
    if (message.type === "ready") {
      this.ready = true;
      if (running) this.execute(running);
    }
    const cell = this.cells.get(message.parent);
    if (cell !== undefined) this.show(cell, message, bytes);
    if (running && message.parent === idOf(running.request)) this.follow(running, message);
  }

  private execute(running: Running): void {
    const { request, interrupted } = running;
    running.skipped = interrupted;
    // IPython counts no empty cell, and its tracebacks name cells by their count.
    const code = interrupted || request.source.trim() === "" ? "pass" : request.source;
    const content = { code, silent: false, allow_stdin: this.allowInput, stop_on_error: false };
    this.send({ channel: "shell", type: "execute_request", id: idOf(request), content });
  }

  private show(cell: string, { type, content }: JupyterMessage, bytes: number): void {
    const add = (output: Output, display?: string): void =>
      this.emit({ t: "output", cell, output, display, replace: this.clearing.delete(cell) }, bytes);
    if (type === "stream") add(stream(content.name, content.text));
    else if (type === "too_large") add(tooLarge(content.bytes));
    else if (type === "error") add(errorOutput(content));
    else if (type === "display_data" || type === "execute_result")
      add({ output_type: type, ...displayed(content) }, content.transient?.display_id);
    else if (type === "update_display_data")
      this.emit({ t: "update", display: content.transient?.display_id ?? "", ...displayed(content) }, bytes);
    else if (type === "clear_output" && content.wait) this.clearing.add(cell);
    else if (type === "clear_output") this.emit({ t: "clear", cell });
  }

  private follow(running: Running, { type, content }: JupyterMessage): void {
    if (type === "execute_input") {
      running.begun = true;
      if (running.interrupted && !running.skipped) this.send({ type: "interrupt" });
    } else if (type === "error") running.showedError = true;
    else if (type === "cell_report") running.report = content;
    else if (type === "old_run") this.emit({ t: "outdated", count: running.request.count, why: "old run" });
    else if (type === "input_request")
      this.emit({ t: "prompt", text: content.prompt, password: content.password });
    // It comes after all of the cell's output, which the reply on the shell channel may overtake.
    else if (type === "status" && content.execution_state === "idle") this.finish(running);
  }

  private finish({ request, report, skipped, interrupted, showedError }: Running): void {
    const { cell, count } = request;
    this.running = undefined;
    // Nothing is reported when IPython's own code has failed, or has been hit by the interrupt.
    const unreported = interrupted ? INTERRUPTED : UNFINISHED;
    const failure = report && !skipped ? report.failure : unreported;
    // A wrong magic is only printed.
    if (failure && !showedError) this.emit({ t: "output", cell, output: errorOutput(failure) });
    const { read = [], assigned = [], removed = [], variables = [] } = report ?? {};
    const others = (name: string): CellRequest[] =>
      (this.assigners.get(name) ?? []).filter((by) => by.cell !== cell);
    const uses = read.flatMap((name) => others(name).at(-1)?.count ?? []);
    this.emit({ t: "uses", count, uses: [...new Set(uses)] });
    for (const name of assigned) this.assigners.set(name, [...others(name), request]);
    for (const name of removed) this.assigners.delete(name);
    const placed = variables.map((one) => ({
      ...one,
      cell: this.assigners.get(one.name)?.at(-1)?.cell ?? cell,
    }));
    this.emit({ t: "done", failed: Boolean(failure) || showedError, variables: placed, removed });
  }
}

function idOf({ count }: CellRequest): string {
  return `cell-${count}`;
}

function errorOutput(error: { ename: string; evalue: string; traceback?: unknown }): Output {
  const { ename, evalue, traceback } = error;
  const lines = Array.isArray(traceback) ? traceback.map(String) : [`${ename}: ${evalue}`];
  return { output_type: "error", ename, evalue, traceback: lines };
}

/** IPython passes on whatever a raw display holds, and nbformat takes only text under any type that is not JSON's. */
function displayed({ data, metadata }: Display): { data: MimeBundle; metadata: Record<string, unknown> } {
  const forms = Object.entries(objectOr(data)).map(([type, content]): [string, unknown] => {
    if (typeof content === "string" || isJsonType(type)) return [type, content];
    const lines = Array.isArray(content) && content.every((line) => typeof line === "string");
    return [type, lines ? content.join("") : JSON.stringify(content)];
  });
  return { data: Object.fromEntries(forms), metadata: objectOr(metadata) };
}

function objectOr(value: unknown): Record<string, unknown> {
  return typeof value === "object" && !Array.isArray(value) ? { ...value } : {};
}
