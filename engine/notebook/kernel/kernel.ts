// The process that runs one notebook's cells, one at a time. Its variables outlive a cell's error and an interrupt.
// Output goes to the cell whose code made it, even after that cell has ended, and each execution ends with one `done`.
import path from "node:path";
import { StringDecoder } from "node:string_decoder";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import { captureOutput } from "../../backends/os/output-capture.ts";
import { loadEnvFile } from "../../loading/env-file.ts";
import { gitCommit } from "../../loading/provenance.ts";
import { oldRuns } from "../../client/keyed-run.ts";
import { Run } from "../../client/run.ts";
import { threadState } from "../../running/thread/thread-state.ts";
import { standIn } from "../../flow/async-context.ts";
import { entryPath } from "../../system/installation.ts";
import { listRuns } from "../../store/runs/catalogue.ts";
import { POLL_MS } from "../../store/runs/mailbox.ts";
import { runDir } from "../../store/runs/workspace.ts";
import type { MimeBundle } from "../document/document.ts";
import { RUNS } from "../document/formats.ts";
import { stream } from "../document/output-log.ts";
import { present } from "../outputs/present.ts";
import { screen } from "../outputs/screen.ts";
import { CellErrors } from "./cell-error.ts";
import { CellFlow, type CellScope } from "./cell-flow.ts";
import { Evaluator } from "./evaluator.ts";
import { Execution, currentExecution, Interrupted, send } from "./execution.ts";
import { Importer } from "./importer.ts";
import type { CellRequest, KernelCommand } from "./messages.ts";

const MAX_PIECE_CHARACTERS = 1 << 16;

const [workspace = "", notebook = "", codeDir = ""] = process.argv.splice(2);
// The notebook is the script, and a `Flow` is named after that.
process.argv[1] = notebook;
const flag = new Int32Array(new SharedArrayBuffer(4));
const listener = new Worker(entryPath("kernel-listener"), { workerData: flag, stdout: true, stderr: true });
const errors = new CellErrors(workspace);
const evaluator = new Evaluator(notebook, new Importer(workspace, notebook, codeDir), errors, flag);
const flow = new CellFlow(notebook, evaluator.bindings, await gitCommit(workspace));
const scopes = new WeakMap<Execution, CellScope>();
let latest: Execution | undefined;
let running: Execution | undefined;
let runsInProgress = 0;

/** The execution whose cell gets what is printed now. */
const outputOwner = (): Execution | undefined => currentExecution.getStore() ?? latest;

async function run(request: CellRequest): Promise<void> {
  const execution = new Execution(request);
  latest = execution;
  running = execution;
  // An interrupted import may never end.
  threadState.loading = false;
  let ending: { value: unknown } | { error: unknown };
  try {
    ending = {
      value: await currentExecution.run(execution, () => execution.race(evaluator.evaluate(request))),
    };
  } catch (error) {
    if (error instanceof Interrupted) interrupt();
    ending = { error };
  }
  // A turn for `finally` blocks, and for a rejection that nobody handles to be told before the cell ends.
  await nextTurn();
  const scope = scopes.get(execution);
  await scope?.close().catch((error: unknown) => {
    if ("value" in ending) ending = { error: execution.interrupted ? new Interrupted() : error };
  });
  running = undefined;
  try {
    if ("value" in ending && ending.value !== undefined)
      execution.emit({ output_type: "execute_result", data: bundleOf(ending.value), metadata: {} });
  } catch (error) {
    ending = { error };
  }
  if ("error" in ending) execution.emit(errors.output(ending.error));
  if (scope) {
    const link = `Recorded in run ${scope.run}`;
    const data = { [RUNS]: { ids: [scope.run], link }, "text/plain": link };
    execution.emit({ output_type: "display_data", data, metadata: {} });
  }
  send({ t: "done", failed: "error" in ending, variables: evaluator.bindings.variables(request) });
}

function bundleOf(value: unknown): MimeBundle {
  const bundle = present(value);
  return { ...bundle, "text/plain": errors.relocate(bundle["text/plain"] as string) };
}

function interrupt(): void {
  running?.interrupt();
  if (running) scopes.get(running)?.cancel();
}

async function quit(waitForRuns: boolean): Promise<void> {
  if (waitForRuns && runsInProgress > 0) {
    const ours = listRuns(workspace).filter(
      ({ provenance, file }) => file !== null && provenance?.pid === process.pid,
    );
    const runs = ours.map(({ id }) => new Run(runDir(workspace, id)));
    while (runs.some((started) => started.status() === "running")) await sleep(POLL_MS);
  }
  await flow.shutdown();
  process.exit(0);
}

function reportStray(error: unknown): void {
  if (error instanceof Interrupted || (outputOwner()?.interrupted && (error as Error)?.name === "AbortError"))
    return;
  outputOwner()?.emit(errors.output(error));
}

standIn.context = () => {
  const execution = currentExecution.getStore();
  if (!execution || execution !== running || threadState.loading) return undefined;
  const scope = scopes.get(execution) ?? flow.openScope();
  scopes.set(execution, scope);
  if (execution.interrupted) scope.cancel();
  return scope.ambient;
};
threadState.workspace = workspace;
for (const folder of [path.dirname(notebook), workspace]) loadEnvFile(path.join(folder, ".env"));
threadState.nested = new (class extends Set<{ ended: Promise<void>; cancel(): void }> {
  override add(started: { ended: Promise<void> }): this {
    send({ t: "runs", inProgress: ++runsInProgress });
    void started.ended.then(() => send({ t: "runs", inProgress: --runsInProgress }));
    return this;
  }
})();
oldRuns.onFound = () => {
  const { count = 0 } = outputOwner()?.request ?? {};
  send({ t: "outdated", count, why: "old run" });
};
screen.show = (value) =>
  outputOwner()?.emit({ output_type: "display_data", data: bundleOf(value), metadata: {} });
Object.assign(Run.prototype, {
  [inspect.custom](this: Run) {
    return `Run ${this.id}`;
  },
});
const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
captureOutput((name, data) => {
  const text = errors.relocate(decoders[name].write(data));
  for (let from = 0; from < text.length; from += MAX_PIECE_CHARACTERS)
    outputOwner()?.emit(stream(name, text.slice(from, from + MAX_PIECE_CHARACTERS)));
});
process.setSourceMapsEnabled(true);
Error.stackTraceLimit = 30;
process.on("uncaughtException", reportStray);
process.on("unhandledRejection", reportStray);
listener.on("message", (command: KernelCommand) => {
  if (command.t === "run") return void run(command);
  Atomics.store(flag, 0, 0);
  interrupt();
  send({ t: "stopping" });
  if (command.t === "quit") void quit(command.waitForRuns);
});
