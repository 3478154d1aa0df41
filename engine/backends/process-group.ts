import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import pidtree from "pidtree";

/**
 * Has the process group of `pid` killed when this thread is gone, however it goes: the guard waits on a pipe
 * that the system closes even after SIGKILL. Calling the result kills what is left of the group now.
 */
export function guardGroup(pid: number): () => void {
  const guard = spawn("/bin/sh", ["-c", 'read _ || kill -s KILL -- "-$1"', "flowscope-guard", String(pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  guard.on("error", () => {}).unref();
  (guard.stdin as Socket).on("error", () => {}).unref();
  return () => {
    signal(-pid, "SIGKILL");
    guard.stdin.end("\n");
  };
}

/** Ends a process, its group, and descendants that have left the group. They get `patienceMs` to obey SIGTERM. */
export async function endTree(pid: number, exited: Promise<unknown>, patienceMs: number): Promise<void> {
  // Listed first: once their parent is gone they can no longer be traced to it.
  const targets = [-pid, ...(await pidtree(pid).catch((): number[] => []))];
  if (patienceMs > 0) {
    for (const target of targets) signal(target, "SIGTERM");
    await Promise.race([exited, sleep(patienceMs, undefined, { ref: false })]);
  }
  for (const target of targets) signal(target, "SIGKILL");
}

/**
 * Slurm ends a job by sending SIGTERM to all its processes, in no order. A child's death by it is held back, so
 * that a campaign in that job is interrupted before it records a failure which a resume would replay.
 */
export async function outwaitSigterm(code: number | null, signalName: string | null): Promise<void> {
  if (process.env.SLURM_JOB_ID && (signalName === "SIGTERM" || code === 143)) await sleep(5000);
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
