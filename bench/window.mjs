// The window's rows of the benchmark, in Chromium, on runs that the engine makes.
import fs from "node:fs";
import path from "node:path";
import { benchFile, flowscope, median, scratch } from "./measure.mjs";
import { firstPicture, indexing, scrolling, zooming } from "./window/large-runs.mjs";
import { runList, runsDir, stateToScreen, watchedDemo } from "./window/live-runs.mjs";
import { typingRow } from "./window/notebook.mjs";
import { withWindow } from "./window/session.mjs";

const DEMO_DELAYS = 1.55;

const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

async function repeat(rounds, measure) {
  const results = [];
  while (results.length < rounds) results.push(await measure());
  return results;
}

const medianOf = (results, key) => median(results.map((result) => result[key]));

/** Each takes an empty workspace. */
export const ROWS = {
  async open(workspace, rounds) {
    const { id, wallMs } = await flowscope(workspace, [
      "run",
      benchFile("cases/flood.mjs"),
      "--tasks",
      "100000",
    ]);
    const results = await repeat(rounds, () =>
      withWindow(workspace, async (session) => ({
        ...(await indexing(session, id)),
        overview: await firstPicture(session, id, "overview"),
        timeline: await firstPicture(session, id, "timeline"),
      })),
    );
    const [overview, timeline, indexed] = ["overview", "timeline", "ms"].map((key) => medianOf(results, key));
    const progress = results.every((result) => result.progress);
    return {
      work: "open a run of 100,000 tasks",
      measured: `overview ${seconds(overview)}, timeline ${seconds(timeline)}; indexing ${seconds(indexed)} ${progress ? "with" : "without"} progress; the run took ${seconds(wallMs)}`,
      target: "1 s; indexing shows progress, and takes less than the run",
      met: Math.max(overview, timeline) < 1000 && progress && indexed < wallMs,
    };
  },

  async million(workspace, rounds) {
    const { id } = await flowscope(workspace, ["run", benchFile("cases/waves.mjs"), "--blocks"]);
    const views = await withWindow(workspace, async (session) => {
      await indexing(session, id);
      return {
        timeline: await repeat(rounds, () => zooming(session, id)),
        table: await repeat(rounds, () => scrolling(session, id)),
      };
    });
    const figures = Object.entries(views).map(([view, results]) => {
      const [smooth, selection, heapMb] = ["smooth", "selection", "heapMb"].map((key) =>
        medianOf(results, key),
      );
      return {
        text: `${view}: ${(100 * smooth).toFixed(1)}% of frames, selection ${Math.round(selection)} ms, ${Math.round(heapMb)} MB`,
        met: smooth >= 0.95 && selection < 100 && heapMb < 300,
      };
    });
    return {
      work: "timeline and table at 1,000,000 spans",
      measured: figures.map(({ text }) => text).join("; "),
      target: "95% of frames under 33 ms; 100 ms; 300 MB",
      met: figures.every(({ met }) => met),
    };
  },

  async change(workspace) {
    const delay = await withWindow(workspace, (session) => stateToScreen(session, workspace));
    return {
      work: "a task's change of state to the screen",
      measured: `${Math.round(delay.high)} ms at the 95th percentile; median ${Math.round(delay.median)} ms`,
      target: "100 ms",
      met: delay.high < 100,
    };
  },

  async list(workspace, rounds) {
    const { id } = await flowscope(workspace, ["run", benchFile("../examples/ai-hpc-coupling/campaign.ts")]);
    for (let copy = 1; copy < 1000; copy++) {
      const [from, to] = [id, `copy${copy}`].map((name) => path.join(runsDir(workspace), name));
      fs.cpSync(from, to, { recursive: true, filter: (file) => path.basename(file) !== "code" });
    }
    const ms = median(await repeat(rounds, () => withWindow(workspace, (session) => runList(session, 1000))));
    return { work: "the run list with 1,000 runs", measured: seconds(ms), target: "0.5 s", met: ms < 500 };
  },

  typing: typingRow,

  async watched(workspace, rounds) {
    const taken = median(
      await withWindow(workspace, (session) => repeat(rounds, () => watchedDemo(session, workspace))),
    );
    return {
      work: "the demo with a window watching",
      measured: `${taken.toFixed(2)} s: ${(taken / DEMO_DELAYS).toFixed(2)}× its delays`,
      target: "at most 1.08×",
      met: taken <= 1.08 * DEMO_DELAYS,
    };
  },
};

export default async function windowRows({ rounds }) {
  const rows = [];
  for (const row of Object.values(ROWS)) rows.push(await scratch((workspace) => row(workspace, rounds)));
  return rows;
}
