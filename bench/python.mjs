// Python's benchmarks. With --python both sides use that interpreter, which has the peers.
import path from "node:path";
import { findPython } from "../scripts/python.mjs";
import { atLeast, atMost, figure, rate, SHORT_FACTOR, times } from "./rows.mjs";
import { benchFile, fresh, interleave, ours, peer, scratch } from "./measure.mjs";

const TASKS = 10_000;
/** DBOS commits several times for each task, so its rate is taken from fewer. */
const DBOS_TASKS = 100;

/** A contestant that is a Python script. */
export function script(python, ...args) {
  // Parsl looks for its worker's script on PATH.
  const env = { ...process.env, PATH: `${path.dirname(python)}${path.delimiter}${process.env.PATH}` };
  return () => scratch((dir) => fresh(dir, python, args, { env }));
}

export const floodOn = (python, name, tasks = TASKS) =>
  script(python, benchFile("peers/python-flood.py"), name, String(tasks));

export const notRun = (work, target = "") => ({
  work,
  measured: "not run: give --python",
  target,
  met: null,
});

export const PYTHON_BENCHMARKS = {
  async python({ rounds, python = findPython() }) {
    const [call, array] = ["a warm Python call, there and back", "a 100 MB array to Python and back"];
    if (!python) return [notRun(call), notRun(array)];
    const calls = await interleave(SHORT_FACTOR * rounds, {
      own: ours("cases/python.mjs", "--python", python),
      other: script(python, benchFile("peers/process-pool.py")),
    });
    const arrays = await interleave(rounds, {
      own: ours("cases/python.mjs", "--array", "--python", python),
      other: peer("peers/copy-hash-write.mjs"),
    });
    return [
      atMost(call, 3, [calls.own.ms, calls.other.ms], "µs", "`ProcessPoolExecutor`"),
      atMost(array, 3, [arrays.own.ms, arrays.other.ms], "ms", "copying, hashing and writing it twice"),
    ];
  },

  async "python-rate"({ rounds, python }) {
    const work = "10,000 tasks from a Python campaign";
    if (!python) return [notRun(work)];
    const found = await interleave(rounds, {
      own: ours("cases/flood.py", "--python", python),
      pool: floodOn(python, "pool"),
      parsl: floodOn(python, "parsl"),
      asyncflow: floodOn(python, "asyncflow"),
      dbos: floodOn(python, "dbos", DBOS_TASKS),
    });
    const own = rate(TASKS, found.own);
    const dbos = rate(DBOS_TASKS, found.dbos);
    return [
      atLeast(work, 0.7, [own, rate(TASKS, found.pool)], "`ProcessPoolExecutor`"),
      atLeast(work, 5, [own, rate(TASKS, found.parsl)], "Parsl"),
      atLeast(work, 2, [own, rate(TASKS, found.asyncflow)], "AsyncFlow"),
      {
        work,
        measured: `${figure(own)} a second; DBOS ${figure(dbos)}: ${times(own / dbos)}`,
        target: "none",
      },
    ];
  },

  async "python-steps"({ rounds, python }) {
    const work = "a step of a Python graph";
    if (!python) return [notRun(work)];
    const { own, other } = await interleave(rounds, {
      own: ours("cases/steps.py", "--python", python),
      other: script(python, benchFile("cases/steps.py")),
    });
    return [atMost(work, 1, [own.ms, other.ms], "ms", "with `SqliteSaver`")];
  },

  async "python-start"({ rounds, python = findPython() }) {
    const work = "`flowscope run` of one Python task";
    if (!python) return [notRun(work)];
    const { own, other } = await interleave(2 * rounds, {
      own: ours("cases/one_task.py", "--python", python),
      other: script(python, "-c", "print('{}')"),
    });
    const measured = `${figure(own.wallMs)} ms; Python's own start ${figure(other.wallMs)} ms`;
    return [{ work, measured, target: "at most 600 ms more", met: own.wallMs - other.wallMs <= 600 }];
  },
};
