// The log that a trial and its programs append to. It tells, with no help from the engine, what ran and in which order.
import { expect } from "vitest";

export interface Entry {
  /**
   * A task `ran`, an agent `acted`, a caller has `seen` a result, or Python's `campaign` began. The trial adds that a
   * start is about to be `killed`, and that a journal has `recorded` an outcome.
   */
  event: "ran" | "acted" | "seen" | "campaign" | "killed" | "recorded";
  /** The number of the trial's start. */
  start: number;
  pid: number;
  /** A task's name and argument, such as `plain:17`. No program makes one call twice. */
  call: string;
  uid: string;
}

export function parseLog(text: string): Entry[] {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => {
      const [event, start, pid, call, uid] = line.split(" ");
      return { event: event as Entry["event"], start: Number(start), pid: Number(pid), call, uid };
    });
}

/** A call runs again only after a kill of the start that ran it, and never once it has finished. */
export function checkRepeats(log: Entry[]): void {
  const finished = new Map<string, string>();
  const lastStarts = new Map<string, number>();
  const killed = new Set<number>();
  const repeats: string[] = [];
  for (const { event, start, call } of log) {
    if (event === "killed") killed.add(start);
    if (event === "seen" || event === "recorded") finished.set(call, event);
    if (event !== "ran") continue;
    const last = lastStarts.get(call);
    lastStarts.set(call, start);
    if (finished.has(call)) repeats.push(`${call} in start ${start}, after it was ${finished.get(call)}`);
    else if (last !== undefined && !killed.has(last) && !/^(flaky|doomed):/.test(call))
      repeats.push(`${call} in start ${start}, with no kill of start ${last}`);
  }
  expect(repeats, "work was repeated").toEqual([]);
}

/** Work that a replay did not know again would have run under a second uid. */
export function checkCalls(log: Entry[], expected: string[]): void {
  const tasks = new Map(
    log.filter(({ event }) => event === "ran").map(({ call, uid }) => [call + uid, call]),
  );
  expect([...tasks.values()].sort(), "the tasks that ran").toEqual(expected.toSorted());
}
