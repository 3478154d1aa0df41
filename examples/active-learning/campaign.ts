// No graph: a sliding window of Python simulations, in which a new candidate starts as each one ends.
import { campaign, metric, processes, pythonTask, slurm } from "flowscope";
import { z } from "zod";
import { nextCandidate, type Sample } from "./acquisition.ts";

const simulate = pythonTask<[x: number], number>(
  { name: "simulate", retry: { maxAttempts: 2, delayMs: 20 } },
  "./simulate.py:simulate",
);

export default campaign({
  name: "active-learning",
  settings: z.object({
    budget: z.number().int().min(1).max(200).default(24).describe("Candidates in all"),
    window: z.number().int().positive().default(4).describe("Candidates that run at once"),
    python: z.string().optional().describe("The interpreter"),
    on: z.enum(["local", "jobs", "pilot"]).default("local").describe("This machine, or a mode of Slurm"),
  }),
  backends: ({ window, python, on }) => ({
    compute: {
      local: () => processes({ workers: window, python }),
      jobs: () => slurm({ mode: "jobs", maxJobs: window, python }),
      pilot: () => slurm({ mode: "pilot", cpus: window, python }),
    }[on](),
  }),
  async run({ settings: { budget, window } }) {
    const tried: number[] = [];
    const samples: Sample[] = [];
    const failed: { x: number; reason: string }[] = [];
    const running = new Map<number, Promise<{ x: number; energy?: number; reason?: string }>>();

    function start(): void {
      const x = nextCandidate(samples, tried);
      tried.push(x);
      const ended = simulate(x).then(
        (energy) => ({ x, energy }),
        (error: unknown) => {
          // A candidate that the solver gives up on is a finding. A missing interpreter is not.
          if (error instanceof Error && error.name === "NotConverged") return { x, reason: error.message };
          throw error;
        },
      );
      running.set(x, ended);
    }

    while (tried.length < Math.min(window, budget)) start();
    while (running.size > 0) {
      const { x, energy, reason = "" } = await Promise.race(running.values());
      running.delete(x);
      if (energy !== undefined) {
        samples.push({ x, energy });
        metric("lowest_energy", Math.min(...samples.map((sample) => sample.energy)));
      } else {
        failed.push({ x, reason });
      }
      if (tried.length < budget) start();
    }
    return { best: samples.toSorted((a, b) => a.energy - b.energy)[0] ?? null, samples, failed };
  },
});
