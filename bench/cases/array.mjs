import assert from "node:assert";
import fs from "node:fs";
import { campaign, threads } from "flowscope";
import { echo, warmUp } from "./tasks.mjs";

export default campaign({
  name: "array",
  backends: { pool: threads({ workers: 2 }) },
  async run({ dir }) {
    const field = new Float64Array(12_500_000).map((_, i) => i);
    await warmUp();
    const start = performance.now();
    const back = await echo(field);
    const ms = performance.now() - start;
    assert.equal(back.at(-1), field.at(-1));
    return { ms, copies: fs.readdirSync(`${dir}/values`).length };
  },
});
