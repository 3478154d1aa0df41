// The window's rows of the benchmark, in Chromium, on runs that the engine makes.
import fs from "node:fs";
import path from "node:path";
import { benchFile, flowscope, median, scratch } from "./measure.mjs";
import { stalls } from "./window/host-stalls.mjs";
import { firstPicture, indexing, scrolling, sliding, wholeRun, zooming } from "./window/large-runs.mjs";
import { runList, runsDir, stateToScreen, watchedDemo } from "./window/live-runs.mjs";
import { longLogRow } from "./window/long-log.mjs";
import { typingRow } from "./window/notebook.mjs";
import { withHost, withPage, withSession, withWindow } from "./window/session.mjs";

const DEMO_DELAYS = 1.55;

const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

async function repeat(rounds, measure) {
  const results = [];
  while (results.length < rounds) results.push(await measure());
  return results;
}

const medianOf = (results, key) => median(results.map((result) => result[key]));

/** From a copy in the workspace, since a host forks no campaign that lies outside it. */
function flood(workspace) {
  for (const name of ["flood.mjs", "tasks.mjs"])
    fs.copyFileSync(benchFile(`cases/${name}`), path.join(workspace, name));
  return flowscope(workspace, ["run", "flood.mjs", "--tasks", "100000"]);
}

/** Each takes an empty workspace. */
const ROWS = {
  async open(workspace, rounds) {
    const { id, wallMs } = await flood(workspace);
    const results = await repeat(rounds, () => withWindow(workspace, (session) => indexing(session, id)));
    const [indexed, progress] = [medianOf(results, "ms"), results.every((result) => result.progress)];
    return {
      work: "a run of 100,000 tasks that no host has seen",
      measured: `indexed in ${seconds(indexed)}, ${progress ? "with" : "without"} progress; the run took ${seconds(wallMs)}`,
      target: "shows progress, and takes less than the run",
      met: progress && indexed < wallMs,
    };
  },

  async reopen(workspace, rounds) {
    const { id } = await flood(workspace);
    const results = await withPage((page) =>
      scratch(async (cache) => {
        await withSession(page, workspace, cache, (session) => indexing(session, id));
        return repeat(rounds, () =>
          withSession(page, workspace, cache, async (session) => ({
            overview: await wholeRun(session, id),
            ...(await sliding(session, id)),
            timeline: await firstPicture(session, id, "timeline"),
            again: await firstPicture(session, id, "timeline"),
          })),
        );
      }),
    );
    const [overview, move, high, timeline, again] = ["overview", "median", "high", "timeline", "again"].map(
      (key) => medianOf(results, key),
    );
    return [
      {
        work: "that run, opened by a new host that has seen it before",
        measured: seconds(overview),
        target: "0.5 s",
        met: overview < 500,
      },
      {
        work: "one move of the step slider in it",
        measured: `median ${Math.round(move)} ms, ${Math.round(high)} ms at the 95th percentile`,
        target: "100 ms",
        met: high < 100,
      },
      {
        work: "its timeline",
        measured: `${seconds(timeline)} a host's first time, and then ${seconds(again)}`,
        target: "1 s",
        met: timeline < 1000,
      },
    ];
  },

  async stall(workspace, rounds) {
    const { id } = await flood(workspace);
    const results = await repeat(rounds, () =>
      scratch((cache) => withHost(workspace, cache, (url) => stalls(url, id, "task.099000"))),
    );
    const [indexed, forked] = ["indexing", "forking"].map((key) => Math.round(medianOf(results, key)));
    return {
      work: "the host's longest stall with that run",
      measured: `${indexed} ms while it indexes, ${forked} ms while it forks`,
      target: "100 ms",
      met: Math.max(indexed, forked) < 100,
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
    const listed = (session) => runList(session, 1000);
    const results = await repeat(rounds, () =>
      withPage((page) =>
        scratch(async (cache) => ({
          first: await withSession(page, workspace, cache, listed),
          again: await withSession(page, workspace, cache, listed),
        })),
      ),
    );
    const [first, again] = ["first", "again"].map((key) => medianOf(results, key));
    return {
      work: "the run list with 1,000 runs, from a new host",
      measured: `${seconds(again)}; ${seconds(first)} in a new browser and with no catalogue yet`,
      target: "0.5 s",
      met: again < 500,
    };
  },

  typing: typingRow,

  log: longLogRow,

  async watched(workspace, rounds) {
    const taken = median(
      await withWindow(workspace, (session) => repeat(rounds, () => watchedDemo(session, workspace))),
    );
    return {
      work: "the demo with a window watching",
      measured: `${taken.toFixed(2)} s: ${(taken / DEMO_DELAYS).toFixed(2)}× its delays`,
      target: "at most 1.12×",
      met: taken <= 1.12 * DEMO_DELAYS,
    };
  },
};

export const WINDOW_BENCHMARKS = Object.fromEntries(
  Object.entries(ROWS).map(([name, rows]) => [
    name,
    async ({ rounds }) => [await scratch((workspace) => rows(workspace, rounds))].flat(),
  ]),
);
