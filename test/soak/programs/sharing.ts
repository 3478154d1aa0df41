// Asks for the same cached work in every run, three tasks at a time.
import { campaign, processes, threads } from "flowscope";
import { z } from "zod";
import { retry, seen, shared } from "./work.ts";

export default campaign({
  name: "sharing",
  settings: z.object({ seed: z.number(), rounds: z.number() }),
  backends: ({ seed }) => ({ compute: (seed % 3 === 0 ? threads : processes)({ workers: 1 }) }),
  async run({ settings: { seed, rounds } }) {
    const ask = (x: number) => seen(`shared:${x}`, shared.with(seed % 4 > 0 ? { retry } : {})(x));
    const results = [];
    for (let n = 0; n < rounds; n++)
      results.push(...(await Promise.all([0, 1, 2].map((k) => ask(3 * n + k)))));
    return results;
  },
});
