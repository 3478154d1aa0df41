// A campaign that grows from a seed. Its result depends on the seed alone, and ../expected.ts works it out.
import { block, campaign, inline, launch, metric, processes, threads } from "flowscope";
import { z } from "zod";
import { mix } from "./mix.ts";
import { doomed, echo, flaky, Ledger, nesting, plain, quick, reporting, retry, seen } from "./work.ts";

const BACKENDS = ["here", "threads", "processes", "processes"];

const survived = (error: Error) => {
  if (error instanceof RangeError) return Number(error.message);
  throw error;
};

async function grow(x: number, depth: number, lab): Promise<number> {
  const { ledger, retries } = lab;
  const backend = BACKENDS[mix(x, 2) % 4];
  const options = { backend, ...retries };
  const child = (n: number) => grow(mix(x, 10 + n), depth - 1, lab);
  const leaves = [
    () => seen(`plain:${x}`, plain.with(options)(x)),
    () => seen(`flaky:${x}`, flaky.with(options)(x)),
    () => doomed.with({ backend })(x).catch(survived),
    () => seen(`reporting:${x}`, reporting.with(options)(x, ledger)),
    () => seen(`nesting:${x}`, nesting.with(options)(x)),
    () => seen(`plain:${x}`, plain(plain.with(options)(x))),
    async () => Number((await echo.with(options)(x)).stdout),
    async () => (await ledger.add(x), mix(x, 7)),
  ];
  const branches = [
    async () => (await Promise.all([0, 1, 2].map(child))).reduce(mix),
    async () => grow(await child(0), depth - 1, lab),
    block(`block ${x}`, async () => mix(await child(0), await child(1))),
    async () => {
      const racers = [child(0), child(1)];
      await Promise.race(racers);
      return mix(await child(2), (await Promise.all(racers)).reduce(mix));
    },
  ];
  const choices = depth === 0 ? leaves : branches;
  return choices[(mix(x, 3) >>> 4) % choices.length]();
}

async function graphOf(lab) {
  const { Annotation, START, StateGraph } = await import("@langchain/langgraph");
  const { asNode, runGraph } = await import("flowscope/langgraph");
  const State = Annotation.Root({ x: Annotation(), a: Annotation(), b: Annotation() });
  const inner = new StateGraph(State)
    .addNode("one", async ({ x }) => ({ b: await grow(mix(x, 4), 1, lab) }))
    .addNode("two", async ({ b }) => ({ b: await grow(b, 0, lab) }))
    .addEdge(START, "one")
    .addEdge("one", "two")
    .compile();
  const graph = new StateGraph(State)
    .addNode(
      "left",
      asNode("left", async ({ x }) => ({ a: await grow(x, 2, lab) })),
    )
    .addNode("right", inner)
    .addNode("join", async ({ a, b }) => ({ x: await grow(mix(a, b), 1, lab) }))
    .addEdge(START, "left")
    .addEdge(START, "right")
    .addEdge(["left", "right"], "join")
    .compile();
  return async (x: number) => (await runGraph(graph, { x })).x;
}

export default campaign({
  name: "random",
  settings: z.object({ seed: z.number(), shape: z.enum(["tree", "graph"]) }),
  backends: { threads: threads({ workers: 1 }), here: inline(), processes: processes({ workers: 1 }) },
  async run({ settings: { seed, shape } }) {
    const ledger = await launch(Ledger, { backend: BACKENDS[mix(seed, 8) % 3] });
    const lab = { ledger, retries: mix(seed, 9) % 4 > 0 ? { retry } : {} };
    const round = shape === "graph" ? await graphOf(lab) : (x: number) => grow(x, 3, lab);
    let x = mix(seed, 0);
    for (let n = 0; n < 6; n++) {
      x = await round(x);
      metric("x", x);
    }
    const short = quick.with({ backend: BACKENDS[1 + (mix(seed, 10) % 2)], ...lab.retries });
    const burst = Array.from({ length: 60 }, (_, n) => seen(`quick:${x + n}`, short(x + n)));
    return { x: (await Promise.all(burst)).reduce(mix), ledger: await ledger.read() };
  },
});
