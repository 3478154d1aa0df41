import fs from "node:fs";
import type { AsyncContext } from "../../flow/async-context.ts";
import { messageOf } from "../../flow/errors.ts";
import { FileValue } from "../../values/file.ts";
import type { CommandResult, CommandSpec } from "./command.ts";
import { ProgramInputs, type InputsNote } from "./program-inputs.ts";
import { findExecutable } from "./program-note.ts";

/** Runs a program, and tells the cache what it was given. Execution 0 only tells. */
export async function reportingInputs(
  spec: CommandSpec,
  { scope, task }: Pick<AsyncContext, "scope"> & { task: NonNullable<AsyncContext["task"]> },
  run: () => Promise<CommandResult>,
): Promise<CommandResult> {
  const { dir } = task.context;
  const [first] = spec.argv;
  const command = first instanceof FileValue ? first.path : String(first);
  const executable = findExecutable({ command, dir, env: { ...process.env, ...spec.env } }) ?? null;
  const note: InputsNote = {
    t: "inputs",
    digests: {},
    executable: command.startsWith(scope.run.dir) || command.startsWith(".") ? null : executable,
  };
  let inputs: ProgramInputs | undefined;
  try {
    inputs = new ProgramInputs(spec, executable, dir, scope.run.dir);
    note.digests = inputs.digests;
  } catch (error) {
    note.problem = `its inputs cannot be read: ${messageOf(error)}`;
  }
  if (task.execution === 0) fs.rmSync(dir, { recursive: true, force: true });
  const result = task.execution === 0 ? { exitCode: 0, stdout: "", stderr: "", outputs: {} } : await run();
  const changed = inputs?.changed;
  if (changed !== undefined) note.problem = `${changed}, which it names, changed while it ran`;
  scope.note(note);
  return result;
}
