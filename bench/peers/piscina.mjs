// Arguments: the number of tasks, and "chain" if each is to depend on the one before.
import assert from "node:assert";
import Piscina from "piscina";

const tasks = Number(process.argv[2]);
const filename = new URL("./add-one.mjs", import.meta.url).href;
const pool = new Piscina({ filename, minThreads: 2, maxThreads: 2 });
if (tasks > 1) await Promise.all([pool.run(0), pool.run(1)]);

const start = performance.now();
let last = 0;
if (process.argv[3] === "chain") for (let i = 0; i < tasks; i++) last = await pool.run(last);
else last = (await Promise.all(Array.from({ length: tasks }, (_, x) => pool.run(x)))).at(-1);
const ms = performance.now() - start;
assert.equal(last, tasks);
console.log(JSON.stringify({ ms, peakMb: process.resourceUsage().maxRSS / 1024 }));
await pool.destroy();
