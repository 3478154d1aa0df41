import fs from "node:fs";
import path from "node:path";
import { InputError } from "../system/input-error.ts";
import { foreignLanguage, languageOf, type Notebook, type Output } from "../notebook/document/document.ts";
import {
  formatNotebook,
  formatOf,
  parseNotebook,
  readNotebookText,
  scriptLanguage,
} from "../notebook/files/notebook-file.ts";
import { writeText } from "../notebook/files/text-file.ts";
import { ExecutionQueue } from "../notebook/execution-queue.ts";
import { onStopSignal } from "./stop-signal.ts";
import { EXIT, plain, print, say } from "./terminal.ts";

/** Runs a notebook from top to bottom. The file itself is written only if `output` names it. */
export async function runNotebook(
  workspace: string,
  name: string,
  output: string | undefined,
  python?: string,
): Promise<void> {
  const text = readNotebookText(name, name);
  const notebook = parseNotebook(text, name);
  const foreign = foreignLanguage(notebook);
  if (foreign) throw new InputError(`${name}: ${foreign}`);
  if (notebook.cells.length === 0) throw new InputError(`${name} has no cells.`);
  if (output !== undefined) checkOutput(output, notebook);
  const before = output === undefined ? undefined : modified(output);

  const { cells } = notebook;
  const listener = { changed() {}, output: show };
  const options = { python, unattended: true };
  const executions = new ExecutionQueue(workspace, fs.realpathSync(name), () => notebook, listener, options);
  // Outputs from an earlier time would pass for this run's.
  for (const cell of cells) executions.clearOutputs(cell);
  onStopSignal((exitCode) => {
    process.exitCode = exitCode;
    void executions.stop();
  });
  const failed = await executions.runToEnd(cells.filter(({ source }) => source.trim() !== ""));
  if (executions.runsInProgress > 0 && process.stderr.isTTY)
    say("Waiting for the notebook's runs. Ctrl-C leaves them to be resumed.");
  await executions.stop(process.exitCode === undefined);
  executions.syncOutputs();
  const problem = failed ? `cell ${cells.indexOf(failed) + 1} failed.` : executions.loss;
  if (problem && process.exitCode === undefined) {
    say(`flowscope: ${name}: ${problem}`);
    process.exitCode = EXIT.failure;
  }
  if (output === undefined) return;
  const target = modified(output) === before ? output : output.replace(/\.\w+$/, `.${process.pid}$&`);
  writeText(target, target, formatNotebook(notebook, target));
  if (target !== output) say(`${output} changed while the notebook ran, so the result is in ${target}.`);
}

/** Before the cells, which may take hours. */
function checkOutput(output: string, notebook: Notebook): void {
  if (formatOf(output) === "percent" && scriptLanguage(output) !== languageOf(notebook))
    throw new InputError(
      `--output ${output} is a script in another language than the notebook. End it in .ipynb.`,
    );
  try {
    fs.accessSync(path.dirname(output), fs.constants.W_OK);
    if (fs.existsSync(output)) fs.closeSync(fs.openSync(output, "r+"));
  } catch (error) {
    throw new InputError(`--output ${output} cannot be written (${(error as Error).message}).`);
  }
}

function modified(file: string): number | undefined {
  return fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
}

function show(output: Output): void {
  if (output.output_type === "error") say(output.traceback.join("\n"));
  else if (output.output_type !== "stream")
    print((output.data["text/plain"] as string | undefined) ?? `[${Object.keys(output.data).join(", ")}]`);
  else
    process[output.name === "stderr" ? "stderr" : "stdout"].write(plain(output.text.replace(/\r\n?/g, "\n")));
}
