/**
 * Programs as tasks. A command runs in its attempt's own folder and its own process group, on whatever backend it is
 * given. No shell reads its words, its output goes straight to the run's files, and it never outlives its attempt.
 */
import { requireContext } from "../../flow/async-context.ts";
import type { TaskOptions } from "../../flow/task-options.ts";
import { callable, defineTask, type Task } from "../../flow/api/task.ts";
import type { FileValue } from "../../values/file.ts";
import { runProgram } from "./program.ts";

export interface CommandSpec<Output extends string = string> {
  /** The executable and its arguments. No shell reads them. A file stands for its path. */
  argv: (string | number | FileValue)[];
  /** Added to the run's own environment. */
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
  /** Written into the attempt's folder before the program starts, by name. */
  files?: Record<string, string | Uint8Array | FileValue>;
  /** The files and folders that the program must leave in its folder: names, or globs such as `*.xyz`. */
  outputs?: readonly Output[];
}

export interface CommandResult<Output extends string = string> {
  exitCode: number;
  /** Cut in the middle when long, with a line that says so and names the file that has it all. */
  stdout: string;
  stderr: string;
  /** By name. Each match of a glob is here under its own path, such as `frames/2.xyz`. */
  outputs: Record<
    Output | (Output extends `${string}${"*" | "?" | "[" | "{"}${string}` ? string & {} : never),
    FileValue
  >;
}

/** A task that runs a program, in a folder of its own. A non-zero exit is a failure. */
export function command<Args extends unknown[], const Output extends string = never>(
  options: TaskOptions,
  fn: (...args: Args) => CommandSpec<Output> | Promise<CommandSpec<Output>>,
): Task<Args, CommandResult<Output>> {
  if (typeof fn !== "function") throw new TypeError("A command needs a function that returns { argv }.");
  const body = async (...args: unknown[]): Promise<CommandResult> =>
    runProgram(await fn(...(args as Args)), requireContext("A command"));
  return callable(options, { ...defineTask(command, options, body, fn), command: true });
}
