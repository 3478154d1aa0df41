// Two runs want the same cached work. In each round a gate holds one task, and the run that has it is killed.
import { expect } from "vitest";
import { checkRepeats } from "./log.ts";
import { mix } from "./programs/mix.ts";
import type { Start } from "./start.ts";
import type { Trial } from "./trial.ts";

interface Run {
  id: string;
  start: Start;
}

export async function cacheTrial(trial: Trial): Promise<void> {
  const { home, random, seed, maxKills: rounds } = trial;
  const gates = Array.from({ length: rounds }, (_, round) => 3 * round + random.between(0, 2));
  for (const x of gates) home.write(`log.gate-${x}`);
  const runs: Run[] = [];
  for (const start of [0, 1].map(() => trial.start(trial.run("sharing", { seed, rounds })))) {
    await start.reaches(() => start.run);
    runs.push({ id: start.run!, start });
  }
  /** Resumes the runs that have stopped short, such as one that a lost worker has failed. */
  const resumeStopped = async () => {
    for (const run of runs.filter(({ start }) => !start.alive)) {
      await trial.end(run.start, run.id);
      run.start = trial.start(["resume", run.id]);
    }
  };
  const executions = (x: number) =>
    trial.log().filter(({ event, call }) => event === "ran" && call === `shared:${x}`);
  /** The run that is doing this work, once the other waits for it. */
  const awaited = (x: number) => {
    const latest = executions(x).at(-1);
    const holder = runs.find(({ start }) => start.alive && start.number === latest?.start);
    if (!holder) return undefined;
    const last = home
      .journal(runs.find((run) => run !== holder)!.id)
      .findLast(({ t, uid }) => t === "begin" || (t === "cache" && uid === latest!.uid));
    return last?.event === "waiting" ? holder : undefined;
  };

  for (const x of gates) {
    let holder: Run | undefined;
    while (!holder) {
      await resumeStopped();
      const stopped = () => runs.some(({ start }) => !start.alive);
      const probe = () => (checkRepeats(trial.log()), awaited(x) ?? stopped());
      await trial.until(`one run to wait for the other's task ${x}`, probe, 30);
      holder = awaited(x);
    }
    const other = runs.find((run) => run !== holder)!;
    // Otherwise the kill races the task's end, its record and its entry in the cache.
    const midway = random.chance(0.5);
    if (!midway) home.delete(`log.gate-${x}`);
    const before = executions(x).length;
    const target = await holder.start.kill(trial.targets);
    // The last round's task may have been the run's last.
    if (!midway && x === gates.at(-1)) break;
    if (target === "engine") await trial.until("the holder to end", () => !holder.start.alive);
    if (!midway) continue;
    // The work must be taken up before the holder is resumed. A task in a worker outlives its campaign's process.
    if (target !== "campaign") await other.start.reaches(() => executions(x).length > before);
    home.delete(`log.gate-${x}`);
  }

  const result = Array.from({ length: 3 * rounds }, (_, x) => mix(x, 1));
  for (const { id, start } of runs) {
    let outcome = await trial.end(start, id);
    while (outcome?.status !== "done") outcome = await trial.end(trial.start(["resume", id]), id);
    expect(outcome.result, `the result of run ${id}`).toEqual(result);
  }
}
