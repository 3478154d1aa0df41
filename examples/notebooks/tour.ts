// %% [markdown]
// # A tour of Flowscope
//
// This notebook builds a small campaign from nothing: a task, a graph, a run, a comparison and a chart.
// Press **Shift+Enter** to run a cell and move to the next, or choose **Run all**.
//
// The problem is to find the bond length $r$ at which two atoms have their lowest Lennard-Jones energy:
//
// $$E(r) = 4\left(r^{-12} - r^{-6}\right), \qquad r_{\min} = 2^{1/6} \approx 1.1225$$

// %%
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import * as Plot from "@observablehq/plot";
import { accept, campaign, metric, Rejected, startRun, task } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { markdown } from "flowscope/notebook";
import { z } from "zod";

// %% [markdown]
// ## A task
//
// A cell with `export` is a module, so a worker can load it. The cells below see what it exports.

// %%
export const simulate = task({ name: "simulate" }, async (r: number) => {
  await new Promise((resolve) => setTimeout(resolve, 40)); // in place of hours on a cluster
  return { r, energy: 4 * (r ** -12 - r ** -6) };
});

// %% [markdown]
// Calling a task submits it, and these calls run on worker threads. A cell shows the value of its last line. A list of
// objects is a table, which a click on a heading sorts.

// %%
await Promise.all([0.95, 1.05, 1.15, 1.4, 2].map((r) => simulate(r)));

// %% [markdown]
// ## A graph
//
// `propose` spreads points around the best one so far. `accept` checks them before any time is spent, and asks again
// when they are rejected; in a real campaign a model would be the one to answer. `evaluate` simulates them.

// %%
const State = Annotation.Root({
  best: Annotation<number>(),
  radius: Annotation<number>(),
  batch: Annotation<number>(),
  points: Annotation<number[]>(),
});

export const graph = new StateGraph(State)
  .addNode("propose", async ({ best, radius, batch }) => {
    const spread = (from: number, to: number): number[] =>
      Array.from({ length: batch }, (_, i) => Number((from + ((to - from) * i) / (batch - 1)).toFixed(5)));
    const { value } = await accept<number[]>(
      "points",
      (earlier) => spread(earlier.length === 0 ? best - radius : 0.9, best + radius),
      {
        maxAttempts: 2,
        checks: {
          atoms_apart(points) {
            if (points.some((r) => r < 0.9)) throw new Rejected("The atoms overlap below r = 0.9.");
          },
        },
      },
    );
    return { points: value };
  })
  .addNode("evaluate", async ({ points, radius }) => {
    const results = await Promise.all(points.map((r) => simulate(r)));
    const lowest = results.reduce((a, b) => (b.energy < a.energy ? b : a));
    metric("energy", lowest.energy);
    return { best: lowest.r, radius: radius * 0.4 };
  })
  .addEdge(START, "propose")
  .addEdge("propose", "evaluate")
  .addEdge("evaluate", END)
  .compile();

// %% [markdown]
// ## A campaign
//
// A campaign adds settings and the loop around the graph.

// %%
export const bondLength = campaign({
  name: "bond-length",
  settings: z.object({ batch: z.number().int().min(2).default(4), cycles: z.number().int().default(4) }),
  async run({ settings }) {
    let state = { best: 1.5, radius: 0.8, batch: settings.batch };
    for (let cycle = 0; cycle < settings.cycles; cycle++) state = await runGraph(graph, state);
    return { r: state.best };
  },
});

// %% [markdown]
// ## A run, step by step
//
// A run as a cell's value is its live inspector. This one waits before its first step: press **Step**, the third
// button at its foot, a few times. With its `key`, running the cell again finds the same run and pays for nothing
// twice. Change the key to start afresh.

// %%
const coarse = await startRun(bondLength, { paused: true, key: "coarse" });
coarse;

// %%
await coarse.continue();
await coarse.result();

// %% [markdown]
// ## A comparison
//
// Two runs in a list are shown side by side.

// %%
const fine = await startRun(bondLength, { settings: { batch: 11 }, key: "fine" });
const { r } = await fine.result();
[coarse, fine];

// %% [markdown]
// ## A chart
//
// A run gives its metrics, components, decisions and states as rows.

// %%
const rows = Object.entries({ "4 points": coarse, "11 points": fine }).flatMap(([batch, run]) =>
  run.metrics().map(({ step, value }) => ({ batch, cycle: step, excess: value + 1 })),
);
Plot.plot({
  title: "Energy above the true minimum",
  height: 280,
  marginLeft: 50,
  x: { interval: 1, tickFormat: "d" },
  y: { type: "log", grid: true, label: "E + 1", ticks: 4, tickFormat: ".0e" },
  color: { legend: true },
  marks: [Plot.lineY(rows, { x: "cycle", y: "excess", stroke: "batch", marker: true })],
});

// %%
markdown(
  `The finer search found $r = ${r.toFixed(4)}$, and the exact answer is $${(2 ** (1 / 6)).toFixed(4)}$.`,
);
