// The benchmarks of what grows as a run goes on: an agent's state, a graph's messages, and output.
import fs from "node:fs";
import path from "node:path";
import { findPython } from "../scripts/python.mjs";
import { benchFile, flowscope, fresh, interleave, ours, peer, scratch } from "./measure.mjs";
import { notRun } from "./python.mjs";
import { atMost, figure, SHORT_FACTOR, times } from "./rows.mjs";
import { peakWhilePrinting } from "./printing.mjs";

const SHAPES = { arrays: "an object of arrays", typed: "a `Float64Array`", keyed: "an object by candidate" };
const PYTHON_SHAPES = { numpy: "a numpy array", dict: "a `dict` by candidate" };

/** By the blocks that the run's folder takes, and not by its files' lengths. */
function surrogate(shape, actions, flags) {
  return scratch(async (cwd) => {
    const words = ["run", benchFile("cases/surrogate.mjs"), "--shape", shape, "--actions", `${actions}`];
    const { dir, ms } = (await flowscope(cwd, [...words, ...flags])).result;
    const entries = fs.readdirSync(dir, { recursive: true }).map((name) => fs.statSync(path.join(dir, name)));
    const blocks = entries.reduce((sum, entry) => sum + entry.blocks, 0);
    return {
      mb: (blocks * 512) / 1e6,
      files: entries.filter((entry) => entry.isFile()).length,
      s: ms / 1000,
    };
  });
}

export const GROWTH_BENCHMARKS = {
  async surrogate({ python = findPython() }) {
    const rows = [];
    for (const [shape, name] of Object.entries({ ...SHAPES, ...PYTHON_SHAPES })) {
      const work = `an agent with ${name}, from 300 actions to 3,000`;
      if (!python && shape in PYTHON_SHAPES) {
        rows.push(notRun(work));
        continue;
      }
      const flags = python ? ["--python", python] : [];
      const [few, many] = [await surrogate(shape, 300, flags), await surrogate(shape, 3000, flags)];
      const rise = (key, unit) =>
        `${figure(few[key])} to ${figure(many[key])} ${unit} (${times(many[key] / few[key])})`;
      const measured = `${rise("mb", "MB on disk")}; ${rise("files", "files")}; ${rise("s", "s")}`;
      rows.push({ work, measured, target: "disk at most 15×", met: many.mb / few.mb <= 15 });
    }
    return rows;
  },

  async chat({ rounds, python = findPython() }) {
    const work = "a graph whose messages grow for 1,000 steps";
    const row = async (name, count, contestants) => {
      const { own, other } = await interleave(count, contestants);
      return atMost(name, 2.5, [own.seconds, other.seconds], "s", "LangGraph with no checkpointer");
    };
    return [
      await row(work, SHORT_FACTOR * rounds, {
        own: ours("cases/chat.mjs"),
        other: peer("peers/bare-chat.mjs"),
      }),
      python
        ? await row(`${work}, in Python`, 2 * rounds, {
            own: ours("cases/chat.py", "--python", python),
            other: () => scratch((dir) => fresh(dir, python, [benchFile("cases/chat.py")])),
          })
        : notRun(`${work}, in Python`),
    ];
  },

  async printing({ python = findPython() }) {
    const work = "`run` printing 200 MB in a loop, peak memory";
    const row = async (name, file, flags) => {
      const peak = (megabytes, slow) => peakWhilePrinting(file, { megabytes, slow, flags });
      const [silent, read, unread] = [await peak(0, false), await peak(200, false), await peak(200, true)];
      const measured = `${figure(read)} MiB, and ${figure(unread)} with a reader that stalls; printing nothing, ${figure(silent)}`;
      return {
        work: name,
        measured,
        target: "at most 100 MiB more",
        met: Math.max(read, unread) - silent <= 100,
      };
    };
    return [
      await row(work, "cases/printing.mjs", []),
      python
        ? await row(`${work}, in Python`, "cases/printing.py", ["--python", python])
        : notRun(`${work}, in Python`),
    ];
  },
};
