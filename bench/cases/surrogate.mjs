import assert from "node:assert";
import { Agent, campaign, inline, launch, processes, pythonAgent, threads } from "flowscope";
import { z } from "zod";

const pointOf = (i) => Array.from({ length: 8 }, (_, axis) => Math.sin(8 * i + axis));

export class Arrays extends Agent {
  state = { points: [], energies: [] };

  observe(point, energy) {
    this.state.points.push(point);
    return this.state.energies.push(energy);
  }
}

export class Typed extends Agent {
  state = { rows: new Float64Array(0) };

  observe(point, energy) {
    const { rows } = this.state;
    this.state.rows = new Float64Array(rows.length + 9);
    this.state.rows.set(rows);
    this.state.rows.set([...point, energy], rows.length);
    return this.state.rows.length / 9;
  }
}

/** It also changes an earlier entry in place. */
export class Keyed extends Agent {
  state = { count: 0, candidates: {} };

  observe(point, energy) {
    const { count, candidates } = this.state;
    candidates[`candidate-${count}`] = { point, energy, visits: 0 };
    candidates[`candidate-${count >> 1}`].visits++;
    return ++this.state.count;
  }
}

const SHAPES = {
  arrays: Arrays,
  typed: Typed,
  keyed: Keyed,
  numpy: pythonAgent("./surrogate.py:Numpy"),
  dict: pythonAgent("./surrogate.py:Keyed"),
};

export default campaign({
  name: "surrogate",
  settings: z.object({
    shape: z.enum(Object.keys(SHAPES)),
    actions: z.number(),
    backend: z.enum(["inline", "threads", "processes"]).default("processes"),
  }),
  backends: ({ backend }) => ({
    pool: backend === "inline" ? inline() : { threads, processes }[backend]({ workers: 1 }),
  }),
  async run({ dir, settings: { shape, actions } }) {
    const surrogate = await launch(SHAPES[shape]);
    await surrogate.observe(pointOf(0), 0.5);
    const start = performance.now();
    for (let i = 1; i < actions; i++) assert.equal(await surrogate.observe(pointOf(i), Math.cos(i)), i + 1);
    return { ms: performance.now() - start, dir };
  },
});
