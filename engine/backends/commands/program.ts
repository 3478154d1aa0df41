import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { GRACE_MS } from "../../flow/backend.ts";
import { TaskFailed } from "../../flow/errors.ts";
import type { AsyncContext } from "../../flow/async-context.ts";
import { MAX_OUTPUT, outputPath } from "../../flow/output-files.ts";
import { spanIdOf } from "../../flow/uid.ts";
import { FileValue } from "../../values/file.ts";
import { reportingInputs } from "./cached-program.ts";
import type { CommandResult, CommandSpec } from "./command.ts";
import { exhaustedDisk } from "../os/full-disk.ts";
import { checkSpec, collectOutputs, writeInputs } from "./program-files.ts";
import { describeExit, endTree, outwaitSigterm, startGuarded, type Guarded } from "../os/process-group.ts";
import { deviceEnv } from "../gpus/devices.ts";
import { Attempt } from "../worker/invoker.ts";
import { ProgramLog } from "./program-log.ts";
import { programNote } from "./program-note.ts";

/** Shorter than the task's own grace, so that the program is gone before its worker would be ended. */
const MAX_SIGTERM_MS = GRACE_MS * 0.6;
const MEASURE_EVERY_MS = 500;

/** `hidden` has, by position, the words to record in place of those with a secret that only the caller knows. */
export async function runProgram(
  spec: CommandSpec,
  { scope, task }: AsyncContext,
  hidden: (string | null)[] = [],
): Promise<CommandResult> {
  if (!task) throw new Error("A command runs only as a task.");
  checkSpec(spec);
  if (task.cached)
    return reportingInputs(spec, { scope, task }, () =>
      runProgram(spec, { scope, task: { ...task, cached: false } }, hidden),
    );
  const { uid, signal, dir } = task.context;
  const [executable = "", ...args] = spec.argv.map((part) =>
    part instanceof FileValue ? part.path : String(part),
  );
  await writeInputs(spec, dir);
  signal.throwIfAborted();

  const { traceId, spanPrefix } = scope.run;
  const stdout = new ProgramLog(outputPath(scope.run.dir, uid, task.execution, "stdout"));
  const stderr = new ProgramLog(outputPath(scope.run.dir, uid, task.execution, "stderr"));
  const env = {
    ...process.env,
    ...deviceEnv(Attempt.devices(task.context)),
    PWD: dir,
    TRACEPARENT: `00-${traceId}-${spanIdOf(spanPrefix, uid)}-01`,
    ...spec.env,
  };
  let started: Guarded;
  try {
    const argv = [executable, ...args].map((word, index) => hidden[index] ?? word);
    scope.note(programNote({ uid, execution: task.execution, argv, command: executable, dir, env }));
    started = startGuarded(env, (options) =>
      spawn(executable, args, {
        ...options,
        cwd: dir,
        stdio: [spec.stdin === undefined ? "ignore" : "pipe", stdout.descriptor, stderr.descriptor],
      }),
    );
  } finally {
    fs.closeSync(stdout.descriptor);
    fs.closeSync(stderr.descriptor);
  }
  // A program need not read all that it is given.
  started.child.stdin?.on("error", () => {}).end(spec.stdin ?? "");
  const flood = new AbortController();
  const gauge = setInterval(() => {
    if (stdout.overflowing || stderr.overflowing) flood.abort(flooded(executable));
  }, MEASURE_EVERY_MS);
  const [exitCode, signalName] = await exitOf(started, executable, [signal, flood.signal]).finally(() =>
    clearInterval(gauge),
  );

  if (exitCode !== 0) {
    const tail = stderr.tail();
    const said = tail ? `. The end of its stderr:\n${tail}` : ", and wrote nothing to stderr.";
    const error = new TaskFailed(
      "exit",
      `${path.basename(executable)} ${describeExit(exitCode, signalName)}${said}`,
    );
    throw Object.assign(error, { exitCode, signal: signalName, stderr: tail });
  }
  // Many programs do not check their writes, and a result that was cut short must not pass for a whole one.
  const disk = exhaustedDisk([dir, scope.run.dir]);
  if (disk) {
    const message = `${path.basename(executable)} exited with code 0, but what it wrote may be cut short.\n${disk.message}`;
    throw Object.assign(new TaskFailed("exit", message, { cause: disk }), {
      exitCode,
      signal: null,
      stderr: stderr.tail(),
    });
  }
  const outputs = collectOutputs(spec, dir, scope.run.dir);
  return { exitCode, stdout: stdout.text(), stderr: stderr.text(), outputs };
}

async function exitOf(
  { child, killGroup }: Guarded,
  executable: string,
  signals: AbortSignal[],
): Promise<[number | null, string | null]> {
  const exited = once(child, "exit") as Promise<[number | null, string | null]>;
  const { pid } = child;
  if (pid === undefined) return exited.catch((cause: NodeJS.ErrnoException) => notStarted(executable, cause));
  let ending: Promise<void> | undefined;
  const end = (): void => {
    if (child.exitCode === null && child.signalCode === null) ending ??= endTree(pid, exited, MAX_SIGTERM_MS);
  };
  for (const signal of signals) signal.addEventListener("abort", end);
  const exit = await exited;
  await ending;
  killGroup();
  if (!ending) await outwaitSigterm(...exit);
  for (const signal of signals) signal.throwIfAborted();
  return exit;
}

function flooded(executable: string): TaskFailed {
  const message = `${path.basename(executable)} was ended because it printed more than ${MAX_OUTPUT.text}. Have it write to a file, and name that in outputs.`;
  return new TaskFailed("exit", message);
}

function notStarted(executable: string, cause: NodeJS.ErrnoException): never {
  const advice: Record<string, string> = {
    ENOENT: executable.includes("/")
      ? "was not found, or its #! line names an interpreter that is not there or ends in CRLF. A relative path starts from the task's own folder."
      : "was not found on PATH. Install it, or give its full path. argv[0] is the executable alone, with no arguments.",
    EACCES: "may not be executed. Give it permission with chmod +x, or name its interpreter first.",
  };
  const reason = advice[cause.code ?? ""] ?? `could not start: ${cause.message}`;
  throw new TaskFailed("submission", `The executable "${executable}" ${reason}`, { cause });
}
