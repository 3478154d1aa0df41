// Whether an owner's process still lives. A pid alone does not say, since pids are used again.
import childProcess from "node:child_process";
import fs from "node:fs";
import type { RunOwner } from "../../system/fence.ts";

export const HEARTBEAT_MS = 2000;
/** Well above the minute for which a network file system may serve old attributes. */
const SILENCE_MS = 90_000;
/** `ps` gives whole seconds. */
const ROUNDING_MS = 1000;

/** Owners are polled, and `ps` is too costly for that. */
const verdicts = new Map<string, { alive: boolean | undefined; at: number }>();

/** All that can be known of an owner on another host. */
export function isHeardFrom({ heartbeat }: RunOwner): boolean {
  return Date.now() - heartbeat < SILENCE_MS;
}

/** For an owner on this host. One that is frozen is alive. */
export function isAlive(owner: RunOwner): boolean {
  const { pid, thread, heartbeat } = owner;
  if (thread) return startTime(thread.path) === thread.started;
  if (!pidExists(pid)) return false;
  if (Date.now() - heartbeat < 2 * HEARTBEAT_MS) return true;
  const key = `${pid} ${heartbeat}`;
  let verdict = verdicts.get(key);
  if (!verdict || (verdict.alive !== false && Date.now() - verdict.at > HEARTBEAT_MS)) {
    verdict = { alive: hasRunSince(pid, heartbeat), at: Date.now() };
    verdicts.set(key, verdict);
  }
  return verdict.alive ?? isHeardFrom(owner);
}

export function thisThread(): RunOwner["thread"] {
  try {
    const path = `/proc/${fs.readlinkSync("/proc/thread-self")}`;
    return { path, started: startTime(path) ?? "" };
  } catch {
    return null;
  }
}

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** A process that began after the last heartbeat did not write it. Undefined where `ps` cannot say. */
function hasRunSince(pid: number, time: number): boolean | undefined {
  const { stdout } = childProcess.spawnSync("ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C", TZ: "UTC" },
  });
  const [, state, start] = /^\s*(\S+)\s+(.*\d)/.exec(stdout ?? "") ?? [];
  const started = Date.parse(`${start} UTC`);
  if (state === undefined || Number.isNaN(started)) return undefined;
  return !state.startsWith("Z") && started <= time + ROUNDING_MS;
}

/** Nothing for a thread that is gone, or that has died and waits to be reaped. */
function startTime(procPath: string): string | undefined {
  try {
    const stat = fs.readFileSync(`${procPath}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
