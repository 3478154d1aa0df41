import fs from "node:fs";
import path from "node:path";
import { asyncContext } from "../../flow/async-context.ts";
import { MAX_OUTPUT, outputPath, type OutputStream } from "../../flow/output-files.ts";

type Stray = (stream: OutputStream, data: string | Uint8Array) => void;
type Written = (error: null) => void;

let installed = false;
let onStray: Stray | undefined;
/** It stays open until the code that is printing yields. */
let latest: { file: string; descriptor: number; size: number } | undefined;
/** How many calls each callback is owed. `console` passes the same one with every line. */
const owed = new Map<Written, number>();

/** Written at once, so that the last words of a task that then crashes are kept. */
export function appendOutput(file: string, data: string | Uint8Array): void {
  try {
    const output = opened(file);
    if (output.size > MAX_OUTPUT.bytes) return;
    fs.appendFileSync(output.descriptor, data);
    output.size += Buffer.byteLength(data);
    if (output.size > MAX_OUTPUT.bytes)
      fs.appendFileSync(
        output.descriptor,
        `\n[The output has passed its limit of ${MAX_OUTPUT.text}. The rest is dropped.]\n`,
      );
  } catch {
    // A full disk must not turn a print into the failure of an hour's work.
  }
}

function opened(file: string): NonNullable<typeof latest> {
  if (latest?.file === file) return latest;
  closeLatest();
  if (!fs.existsSync(file)) fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, "a");
  latest = { file, descriptor, size: fs.fstatSync(descriptor).size };
  callSoon(closeLatest);
  return latest;
}

function closeLatest(): void {
  const descriptor = latest?.descriptor;
  latest = undefined;
  try {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  } catch {
    // A network's file system may report a full disk only now.
  }
}

/** Sends what tasks in this thread print to their own files. `stray` takes over all other printing. */
export function captureOutput(stray?: Stray): void {
  onStray = stray ?? onStray;
  if (installed) return;
  installed = true;
  for (const name of ["stdout", "stderr"] as const) {
    const original = process[name].write.bind(process[name]) as (...args: unknown[]) => boolean;
    process[name].write = (data: string | Uint8Array, ...rest: unknown[]): boolean => {
      const { scope, task } = asyncContext.getStore() ?? {};
      if (scope && task)
        appendOutput(outputPath(scope.run.dir, task.context.uid, task.execution, name), data);
      else if (onStray) onStray(name, data);
      else return original(data, ...rest);
      const done = rest.at(-1);
      if (typeof done === "function") callSoon(done as Written);
      return true;
    };
  }
}

/** One tick for each write would pile up under a loop that never yields. */
function callSoon(done: Written): void {
  const calls = owed.get(done) ?? 0;
  owed.set(done, calls + 1);
  if (calls > 0) return;
  process.nextTick(() => {
    const due = owed.get(done) ?? 0;
    owed.delete(done);
    for (let call = 0; call < due; call++) done(null);
  });
}

/** For the run's own stderr, whichever task's call has led to it. */
export function warnRun(message: string): void {
  asyncContext.run(undefined, () => console.warn(message));
}
