import v8 from "node:v8";
import vm from "node:vm";
import { block, campaign, threads } from "flowscope";
import { z } from "zod";
import { addOne } from "./tasks.mjs";

const WAVE = 10_000;
/** Memory is compared from here on, when the heap has found its size. */
const SETTLED = 20;

v8.setFlagsFromString("--expose-gc");
const collect = vm.runInNewContext("gc");

function memory() {
  collect();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  return { live: heapUsed + arrayBuffers, rss };
}

const wave = async (number) => {
  await Promise.all(Array.from({ length: WAVE }, (_, x) => addOne(number * WAVE + x)));
};

export default campaign({
  name: "waves",
  settings: z.object({ waves: z.number().default(100), blocks: z.boolean().default(false) }),
  backends: { pool: threads({ workers: 2 }) },
  async run({ settings: { waves, blocks } }) {
    let before;
    for (let number = 0; number < waves; number++) {
      if (number === SETTLED) before = memory();
      await (blocks ? block("wave", wave) : wave)(number);
    }
    const after = memory();
    const perTask = (key) => (after[key] - before[key]) / ((waves - SETTLED) * WAVE);
    return { live: perTask("live"), resident: perTask("rss") };
  },
});
