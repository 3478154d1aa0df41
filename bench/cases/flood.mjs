import assert from "node:assert";
import { campaign, processes, threads } from "flowscope";
import { z } from "zod";
import { addOne, warmUp } from "./tasks.mjs";

export default campaign({
  name: "flood",
  settings: z.object({
    tasks: z.number().default(10_000),
    backend: z.enum(["threads", "processes"]).default("threads"),
    chain: z.boolean().default(false).describe("Each task depends on the one before"),
    fail: z.boolean().default(false).describe("Fail at the very end, to leave a run to resume"),
  }),
  backends: ({ backend }) => ({ pool: { threads, processes }[backend]({ workers: 2 }) }),
  async run({ settings: { tasks, chain, fail } }) {
    await warmUp();
    const start = performance.now();
    let last = 0;
    if (chain) for (let i = 0; i < tasks; i++) last = addOne(last);
    else last = (await Promise.all(Array.from({ length: tasks }, (_, x) => addOne(x)))).at(-1);
    assert.equal(await last, tasks);
    const ms = performance.now() - start;
    if (fail) throw new Error("As planned.");
    return { ms, peakMb: process.resourceUsage().maxRSS / 1024 };
  },
});
