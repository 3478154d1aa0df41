import { Agent, campaign, launch, processes, slurm } from "flowscope";
import { z } from "zod";
import { ask, relax, script } from "./physics.ts";
import { lazily } from "./plugins.ts";

export class Oracle extends Agent {
  answer() {
    return 42;
  }
}

export default campaign({
  name: "cached",
  settings: z.object({
    metals: z.string().default("Cu"),
    cutoff: z.number().default(400),
    version: z.number().default(1),
    all: z.boolean().default(false),
    cluster: z.boolean().default(false),
  }),
  backends: ({ cluster }) => ({ compute: cluster ? slurm({ mode: "jobs" }) : processes({ workers: 1 }) }),
  async run({ settings: { metals, cutoff, version, all, cluster } }) {
    const relaxed = await Promise.all(
      metals.split(",").map((metal) => relax.with({ version })(metal, { cutoff })),
    );
    const energies = await Promise.all(relaxed.map(({ energy }) => energy.text()));
    if (!all) return energies;
    const more = [await lazily(), (await script(relaxed[0].energy)).stdout];
    return [...energies, ...more, ...(cluster ? [] : [await ask(await launch(Oracle))])];
  },
});
