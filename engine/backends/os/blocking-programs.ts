/**
 * The programs of `spawnSync`, `execSync` and `execFileSync`. Their thread learns no pid until they end, and cannot
 * be terminated before that. So they carry their thread's mark in their environment, where Linux lets others find it.
 */
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import type { Socket } from "node:net";
import { getEnvironmentData, setEnvironmentData, Worker, type WorkerOptions } from "node:worker_threads";
import { asyncContext } from "../../flow/async-context.ts";
import { shieldNextThread } from "../../system/thread-shield.ts";

const NAME = "FLOWSCOPE_THREAD";
/** A thread that has not obeyed `terminate` by then is taken to be blocked. */
const BLOCKED_MS = 200;

/** Waits for its input to close, then kills what has the mark. A program with a session of its own is left alone. */
const SWEEP = `
read _
mark=$1 ours=$2
session() { read -r stat <"/proc/$1/stat" && set -- \${stat##*) } && echo "$4"; }
for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do
  pid=\${file#/proc/}; pid=\${pid%/*}
  [ "$(session "$pid")" != "$ours" ] || kill -s KILL "$pid"
done`;

/** It begins with the marks of the threads above, so that ending one of those finds this thread's programs too. */
const ownMark = (getEnvironmentData(NAME) as string | undefined) ?? crypto.randomUUID();
let guarded = false;

export interface Thread {
  worker: Worker;
  /** Also ends a program that the thread is waiting for. */
  terminate: () => Promise<void>;
}

export function startThread(file: string, options: WorkerOptions): Thread {
  const mark = `${ownMark}/${crypto.randomUUID()}`;
  setEnvironmentData(NAME, mark);
  const end = shieldNextThread();
  const worker = new Worker(file, options);
  const terminate = async (): Promise<void> => {
    let timer: NodeJS.Timeout;
    const sweepAfter = (ms: number): void => {
      timer = setTimeout(() => {
        startSweeper(mark)?.end();
        sweepAfter(ms * 2);
      }, ms);
    };
    sweepAfter(BLOCKED_MS);
    await end(worker).finally(() => clearTimeout(timer));
  };
  return { worker, terminate };
}

export function markBlockingPrograms(): void {
  if (process.platform !== "linux") return;
  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    const original = childProcess[name] as (...args: unknown[]) => unknown;
    Reflect.set(childProcess, name, (...args: unknown[]) =>
      original(...(asyncContext.getStore()?.task ? marked(args) : args)),
    );
  }
  syncBuiltinESMExports();
}

/** Each of the three takes a program, perhaps its arguments, and then its options. */
function marked([program, ...rest]: unknown[]): unknown[] {
  // Its input closes when this thread is gone, even by SIGKILL.
  guarded ||= startSweeper(ownMark) !== undefined;
  const before = Array.isArray(rest[0]) || (rest[0] == null && rest.length > 1) ? rest.splice(0, 1) : [];
  const options = (rest[0] ?? {}) as { env?: NodeJS.ProcessEnv };
  if (typeof options !== "object") return [program, ...before, options];
  return [program, ...before, { ...options, env: { ...(options.env ?? process.env), [NAME]: ownMark } }];
}

function startSweeper(mark: string): Socket | undefined {
  const session = ownSession();
  if (session === undefined) return undefined;
  const sweeper = asyncContext.run(undefined, () =>
    childProcess.spawn("/bin/sh", ["-c", SWEEP, "flowscope-guard", `${NAME}=${mark}`, session], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    }),
  );
  sweeper.on("error", () => {}).unref();
  return (sweeper.stdin as Socket | null)?.on("error", () => {}).unref();
}

function ownSession(): string | undefined {
  try {
    const stat = fs.readFileSync("/proc/self/stat", "latin1");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ")[3];
  } catch {
    return undefined;
  }
}
