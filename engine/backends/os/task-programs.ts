/**
 * The programs that tasks and agents start through `node:child_process`. A thread's children do not end with it, so
 * each gets a process group and a guard, as a command does. Libraries start programs too, which is why this hooks the
 * one method that `spawn`, `exec`, `execFile` and `fork` all end in.
 */
import { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { GRACE_MS } from "../../flow/backend.ts";
import { asyncContext, type TaskContext } from "../../flow/async-context.ts";
import { markBlockingPrograms } from "./blocking-programs.ts";
import { endTree, groupExists, startGuarded } from "./process-group.ts";

interface SpawnOptions {
  envPairs?: string[];
  detached?: boolean;
}

type Spawn = (this: ChildProcess, options: SpawnOptions) => unknown;
type End = () => Promise<void>;

/** How often to look whether what a program left in its group has ended, before the group's number is used again. */
const LINGER_MS = 1000;

const running = new Map<TaskContext, Set<End>>();
/** Attempts whose programs were ended. On `inline` their code may run on, and start more. */
const stopped = new WeakSet<TaskContext>();
let installed = false;

export function guardTaskPrograms(): void {
  if (installed || process.platform === "win32") return;
  installed = true;
  markBlockingPrograms();
  const prototype = ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const attempt = asyncContext.getStore()?.task?.context;
    return attempt ? spawnFor(attempt, this, spawn, options) : spawn.call(this, options);
  };
}

/** Kills what the attempt has started, and whatever it starts later. Undefined when there is nothing to wait for. */
export function endPrograms(attempt: TaskContext): Promise<unknown> | undefined {
  stopped.add(attempt);
  const ends = running.get(attempt);
  return ends && Promise.all([...ends].map((end) => end()));
}

export function attemptsWithPrograms(): TaskContext[] {
  return [...running.keys()];
}

function spawnFor(attempt: TaskContext, child: ChildProcess, spawn: Spawn, options: SpawnOptions): unknown {
  let status: unknown;
  const { killGroup, dismiss } = startGuarded({}, ({ env, detached }) => {
    const inherited = (options.envPairs ?? []).filter((pair) => !pair.startsWith("FLOWSCOPE_GUARD="));
    const envPairs = [...inherited, `FLOWSCOPE_GUARD=${env.FLOWSCOPE_GUARD}`];
    status = spawn.call(child, { ...options, envPairs, detached });
    return child;
  });
  const { pid } = child;
  if (pid === undefined) return status;

  const exited = new Promise((resolve) => child.once("exit", resolve));
  const end: End = async () => {
    forget();
    if (child.exitCode === null && child.signalCode === null) await endTree(pid, exited, 0);
    killGroup();
    // One that runs as another user, as under sudo, cannot be killed.
    await Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);
  };
  const forget = remember(attempt, end);
  const dismissWhenEmpty = (): void => {
    if (groupExists(pid)) return void setTimeout(dismissWhenEmpty, LINGER_MS).unref();
    forget();
    dismiss();
  };
  void exited.then(dismissWhenEmpty);
  // This is how a library says that its helper serves every caller, and, with `detached`, that it is a daemon.
  const unref = child.unref.bind(child);
  child.unref = (): void => {
    forget();
    if (options.detached) dismiss();
    unref();
  };
  if (stopped.has(attempt)) killGroup();
  return status;
}

function remember(attempt: TaskContext, end: End): () => void {
  const ends = running.get(attempt) ?? new Set();
  running.set(attempt, ends.add(end));
  return () => {
    if (ends.delete(end) && ends.size === 0) running.delete(attempt);
  };
}
