// Kills a run at seeded moments and resumes it, for the tests.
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
    for (const uid of settled(home.journal(id!)))
      if (!recorded.has(uid)) recorded.set(uid, executions.length);
  }
}

/** What must never run again: each result, and each failure after which its owner asked for more (docs/resume.md). */
export function settled(journal: ReturnType<Workspace["journal"]>): string[] {
  const owners = new Map<string, string | null>();
  const lastCalls = new Map<string | null, number>();
  for (const [line, { t, uid, owner = null }] of journal.entries()) {
    if (t !== "submit" || owners.has(uid)) continue;
    owners.set(uid, owner);
    lastCalls.set(owner, line);
  }
  const wentOn = (uid: string, line: number) => (lastCalls.get(owners.get(uid) ?? null) ?? 0) > line;
  return journal
    .filter(
      ({ t, uid, state }, line) =>
        t === "end" && (state === "done" || (state === "failed" && wentOn(uid, line))),
    )
    .map(({ uid }) => uid);
}
