// What Linux says of a trial's processes. Asking `ps` would take longer than most of the tasks do.
import fs from "node:fs";

/** Nothing for a process that has ended, also if it waits to be reaped. */
function parentOf(pid: number): number | undefined {
  try {
    const [state, parent] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
    return "ZX".includes(state) ? undefined : Number(parent);
  } catch {
    return undefined;
  }
}

/** False for one that has ended. */
export function descendsFrom(pid: number, ancestor: number): boolean {
  const parent = parentOf(pid);
  return parent !== undefined && (parent === ancestor || descendsFrom(parent, ancestor));
}

/** Everything that a run starts works in its workspace, guards and commands too. */
export function worksIn(pid: number, dir: string): boolean {
  try {
    return `${fs.readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${dir}/`);
  } catch {
    return false;
  }
}

export function processesIn(dir: string): number[] {
  return fs
    .readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && worksIn(pid, dir));
}

/** Whether the signal was delivered. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
