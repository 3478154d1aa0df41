// Apart from the graph, so that no worker loads LangGraph.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { task } from "flowscope";

export const simulate = task({ name: "simulate" }, async (x: number) => {
  fs.appendFileSync("log", `simulate ${x}\n`);
  while (fs.existsSync(`hold-${x}`)) await sleep(10);
  if (fs.existsSync(`break-${x}`)) throw new RangeError(`Diverged at ${x}.`);
  return x * 10;
});
