import { accept, campaign, metric, task, threads } from "flowscope";
import { z } from "zod";

// Put your own simulation here. Once it has finished, no resume or fork runs it again.
export const simulate = task({ name: "simulate", backend: "compute" }, (x: number) => {
  return { x, energy: (x - 1.3) ** 2 };
});

export default campaign({
  name: "starter",
  settings: z.object({
    rounds: z.number().int().positive().default(6).describe("How many times to narrow the search"),
  }),
  backends: { compute: threads({ workers: 2 }) },
  // A resume stops, and shows the difference, rather than use recorded work that no longer fits.
  onChange: "stop",
  async run({ settings }) {
    let best = await simulate(0);
    for (let round = 0; round < settings.rounds; round++) {
      const propose = (): number[] => [-1, 1].map((side) => best.x + side / 2 ** round);
      const plan = await accept("plan", propose, {
        checks: { inBounds: (points) => points.every((x) => Math.abs(x) <= 5) },
      });
      const results = await Promise.all(plan.value.map((x) => simulate(x)));
      best = results.reduce((a, b) => (b.energy < a.energy ? b : a), best);
      metric("energy", best.energy);
    }
    return best;
  },
});
