// Finds the lattice constant of copper with LAMMPS, on this machine or on Slurm.
import { END, START, StateGraph } from "@langchain/langgraph";
import { campaign, inline, launch, metric, slurm, threads } from "flowscope";
import { asNode, runGraph } from "flowscope/langgraph";
import { z } from "zod";
import { EnergyCurve, type Fit, type Point } from "./curve.ts";
import { measure, potentialAt } from "./lammps.ts";
import { plan } from "./planner.ts";
import { settled, uncertainty } from "./policy.ts";
import { Settings } from "./settings.ts";

const State = z.object({
  measured: z.array(z.number()),
  candidates: z.array(z.number()),
  points: z.array(z.custom<Point>()),
  fit: z.custom<Fit | null>(),
});
type State = z.output<typeof State>;

export default campaign({
  name: "copper-lattice",
  settings: Settings,
  backends: ({ backend, partition, account }) => ({
    compute: backend === "slurm" ? slurm({ mode: "jobs", partition, account }) : threads({ workers: 4 }),
    analysis: inline(),
  }),
  async run({ settings }) {
    const potential = potentialAt(settings.potential);
    const curve = await launch(EnergyCurve, { backend: "analysis", name: "energy_curve" });
    const planner = asNode("planner", async ({ fit, measured }: State) => ({
      candidates: await plan(fit, measured, settings),
    }));
    const simulator = asNode("simulator", async ({ candidates, measured }: State) => ({
      points: await Promise.all(candidates.map((a) => measure(settings.lmp, potential, a))),
      measured: [...measured, ...candidates],
    }));
    const analyst = asNode("analyst", async ({ points }: State) => ({ fit: await curve.add(points) }));
    const graph = new StateGraph(State)
      .addSequence({ planner, simulator, analyst })
      .addEdge(START, "planner")
      .addEdge("analyst", END)
      .compile();

    let state: State = { measured: [], candidates: [], points: [], fit: null };
    for (let cycles = 1; ; cycles++) {
      state = await runGraph(graph, state);
      const fit = state.fit as Fit;
      metric("lattice_constant", fit.a);
      metric("energy_per_atom", fit.energy);
      metric("uncertainty", uncertainty(fit));
      if (!settled(fit, cycles, settings)) continue;
      return {
        lattice_constant: fit.a,
        energy_per_atom: fit.energy,
        uncertainty: uncertainty(fit),
        cycles,
        simulations: state.measured.length,
      };
    }
  },
});
