// Kills a run at seeded moments and resumes it, for the tests and the soak.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Workspace } from "./workspace.ts";

/** A small seeded generator (xorshift), giving numbers from 0 to below 1. */
export function seeded(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export interface Kill {
  /** How much the journal must have grown first. */
  bytes: number;
  signal: NodeJS.Signals;
}

/**
 * Sends each kill to the run or to its next resume, then lets it finish. The campaign's tasks append their uid
 * to the file `log`, which shows, apart from the journal, whether one ran after its result was recorded.
 */
export async function runWithKills(home: Workspace, start: string[], kills: Kill[]) {
  const recorded = new Map<string, number>();
  let id: string | undefined;
  let killed = 0;
  const size = () => {
    id ??= fs.existsSync(home.runDir("")) ? fs.readdirSync(home.runDir(""))[0] : undefined;
    return id ? (fs.statSync(`${home.runDir(id)}/journal.jsonl`, { throwIfNoEntry: false })?.size ?? 0) : 0;
  };
  for (const kill of [...kills, undefined]) {
    const from = size();
    const { child, ended } = home.start([...(id ? ["resume", id] : start), "--json"]);
    const alive = () => child.exitCode === null && child.signalCode === null;
    // Closely only once it writes: most of a process's life here is its start.
    while (kill && alive() && size() <= from + kill.bytes) await sleep(size() > from ? 1 : 10);
    if (kill) child.kill(kill.signal);
    const { stdout, stderr } = await ended;
    const executions = home.lines("log");
    expect(executions.filter((uid, line) => line >= (recorded.get(uid) ?? Infinity))).toEqual([]);
    const outcome = stdout === "" ? undefined : JSON.parse(stdout);
    if (!kill || /done|failed/.test(outcome?.status)) return { ...outcome, stderr, killed, executions };
    killed++;
    for (const { t, uid, state } of home.journal(id!))
      if (t === "end" && state !== "cancelled" && !recorded.has(uid)) recorded.set(uid, executions.length);
  }
}
