/**
 * What backends need of the operating system: process groups, the programs that tasks start, their output, and full
 * disks. Every process that is started through here dies with the thread that started it, even after SIGKILL.
 */
import { spawn, type ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import pidtree from "pidtree";
import { awakeSleep } from "../../system/awake-clock.ts";
import { asyncContext } from "../../flow/async-context.ts";

/** A thread that died between starting a process and naming it leaves only the mark to go by, which Linux shows. */
const GUARD = `
if read pid; then read _ || kill -s KILL -- "-$pid"; [ "$2" = sweep ] || exit; fi
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -s KILL -- "-\${pid%/*}"; done`;

export interface Guarded<Child = ChildProcess> {
  child: Child;
  /** Kills what is left of its group now. */
  killGroup: () => void;
  /** Ends the guard, and leaves the group alone. */
  dismiss: () => void;
}

type Start<Child> = (options: { env: NodeJS.ProcessEnv; detached: true }) => Child;

/**
 * Has the process group that `start` makes killed when this thread is gone, however it goes: the guard waits on a
 * pipe that the system closes even after SIGKILL. `start` must spawn with `options`, which hold `env`.
 * With `sweep`, the guard ends by killing every other group whose leader has inherited that environment.
 */
export function startGuarded<Child extends ChildProcess>(
  env: NodeJS.ProcessEnv,
  start: Start<Child>,
  sweep = false,
): Guarded<Child> {
  // Outside any task's async context, or these processes would be taken for that task's own programs.
  return asyncContext.run(undefined, () => guard(env, start, sweep));
}

function guard<Child extends ChildProcess>(
  env: NodeJS.ProcessEnv,
  start: Start<Child>,
  sweep: boolean,
): Guarded<Child> {
  const id = crypto.randomUUID();
  const watcher = spawn("/bin/sh", ["-c", GUARD, "flowscope-guard", id, ...(sweep ? ["sweep"] : [])], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => {}).unref();
  const pipe = (watcher.stdin as Socket).on("error", () => {}).unref();
  let child: Child | undefined;
  try {
    child = start({ env: { ...env, FLOWSCOPE_GUARD: id }, detached: true });
  } finally {
    if (child?.pid === undefined) pipe.end();
    else pipe.write(`${child.pid}\n`);
  }
  const { pid } = child;
  const dismiss = (): void => {
    if (!pipe.writableEnded) pipe.end("\n");
  };
  const killGroup = (): void => {
    if (pid !== undefined) signal(-pid, "SIGKILL");
    dismiss();
  };
  return { child, killGroup, dismiss };
}

export function groupExists(pid: number): boolean {
  try {
    return process.kill(-pid, 0);
  } catch {
    return false;
  }
}

/** Ends a process, its group, and descendants that have left the group. They get `graceMs` to obey SIGTERM. */
export async function endTree(pid: number, exited: Promise<unknown>, graceMs: number): Promise<void> {
  // Listed first: once their parent is gone they can no longer be traced to it.
  const descendants = await asyncContext.run(undefined, () => pidtree(pid)).catch((): number[] => []);
  const targets = [-pid, ...descendants];
  if (graceMs > 0) {
    for (const target of targets) signal(target, "SIGTERM");
    await Promise.race([exited, awakeSleep(graceMs, { ref: false })]);
  }
  for (const target of targets) signal(target, "SIGKILL");
}

/**
 * Slurm ends a job by sending SIGTERM to all its processes, in no order. A child's death by it is held back, so
 * that a campaign in that job is interrupted before it records a failure which a resume would replay.
 */
export async function outwaitSigterm(code: number | null, signalName: string | null): Promise<void> {
  if (process.env.SLURM_JOB_ID && (signalName === "SIGTERM" || code === 143)) await awakeSleep(5000);
}

export function describeExit(code: number | null, signalName: string | null): string {
  return signalName ? `was killed by ${signalName}` : `exited with code ${code}`;
}

function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It has ended already.
  }
}
