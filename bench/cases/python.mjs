import assert from "node:assert";
import fs from "node:fs";
import { campaign, processes, pythonTask } from "flowscope";
import { z } from "zod";

const addOne = pythonTask({ name: "add_one" }, "./python_tasks.py:add_one");
const echo = pythonTask({ name: "echo" }, "./python_tasks.py:echo");

export default campaign({
  name: "python",
  settings: z.object({ array: z.boolean().default(false) }),
  backends: { pool: processes({ workers: 1 }) },
  async run({ dir, settings }) {
    const field = new Float64Array(settings.array ? 12_500_000 : 0).map((_, i) => i);
    await (settings.array ? echo(new Float64Array(1)) : addOne(0));
    const start = performance.now();
    let last = 0;
    if (settings.array) last = (await echo(field)).at(-1);
    else for (let call = 0; call < 1000; call++) last = await addOne(last);
    const ms = performance.now() - start;
    assert.equal(last, field.at(-1) ?? 1000);
    return { ms, copies: settings.array ? fs.readdirSync(`${dir}/values`).length : 0 };
  },
});
