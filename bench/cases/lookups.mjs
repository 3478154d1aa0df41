import assert from "node:assert";
import { campaign, task, threads } from "flowscope";
import { z } from "zod";

const stamp = task({ name: "stamp", cache: true }, (x) => [x, Date.now()]);

export default campaign({
  name: "lookups",
  settings: z.object({
    tasks: z.number().default(1000),
    stride: z.number().optional().describe("Ask for every nth result of an earlier run, one at a time"),
  }),
  backends: { pool: threads({ workers: 2 }) },
  async run({ settings: { tasks, stride } }) {
    const [began, start] = [Date.now(), performance.now()];
    if (stride) for (let n = 0; n < tasks; n++) assert((await stamp(n * stride))[1] < began);
    else await Promise.all(Array.from({ length: tasks }, (_, x) => stamp(x)));
    return { ms: performance.now() - start };
  },
});
