// No graph: a sliding window of Python simulations, in which a new candidate starts as each one ends.
import { readFileSync } from "node:fs";
import { campaign, command, file, metric, TaskFailed, threads, type FileValue } from "flowscope";
import { z } from "zod";
import { nextCandidate, type Sample } from "./acquisition.ts";

// The script is an argument, so that after an edit a resume runs it anew.
const simulate = command(
  { name: "simulate", retry: { maxAttempts: 2, delayMs: 20 } },
  (python: string, script: FileValue, x: number) => ({
    argv: [python, script],
    files: { "input.json": JSON.stringify({ x }) },
    outputs: ["result.json"],
  }),
);

export default campaign({
  name: "active-learning",
  settings: z.object({
    budget: z.number().int().min(1).max(200).default(24).describe("Candidates in all"),
    window: z.number().int().positive().default(4).describe("Candidates that run at once"),
    python: z.string().default("python3").describe("The interpreter"),
  }),
  backends: ({ window }) => ({ compute: threads({ workers: window }) }),
  async run({ settings: { budget, window, python } }) {
    const script = file(new URL("./simulate.py", import.meta.url));
    const tried: number[] = [];
    const samples: Sample[] = [];
    const failed: { x: number; reason: string }[] = [];
    const running = new Map<number, Promise<{ x: number; result?: FileValue; reason?: string }>>();

    function start(): void {
      const x = nextCandidate(samples, tried);
      tried.push(x);
      const ended = simulate(python, script, x).then(
        ({ outputs }) => ({ x, result: outputs["result.json"] }),
        (error: unknown) => {
          // A candidate that the solver gives up on is a finding. A missing interpreter is not.
          if (error instanceof TaskFailed && error.code === "exit") return { x, reason: error.stderr };
          throw error;
        },
      );
      running.set(x, ended);
    }

    while (tried.length < Math.min(window, budget)) start();
    while (running.size > 0) {
      const { x, result, reason = "" } = await Promise.race(running.values());
      running.delete(x);
      if (result) {
        // Read at once: a resume repeats the order in which tasks ended, and not the timing of other waits.
        const { energy } = JSON.parse(readFileSync(result.path, "utf8")) as { energy: number };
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
