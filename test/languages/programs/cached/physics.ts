import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { command, file, metric, task, taskContext } from "flowscope";
import { UNIT } from "./units.ts";

const here = (name: string) => path.join(import.meta.dirname, name);

export const relax = task(
  { name: "relax", cache: true },
  async (metal: string, options: { cutoff: number }) => {
    fs.appendFileSync(here("ran"), `${metal}\n`);
    while (fs.existsSync(here(`hold-${metal}`))) await sleep(20);
    if (metal === "Fe") throw new Error("diverged");
    metric("cutoff", options.cutoff);
    const output = path.join(taskContext().dir, "energy.txt");
    fs.writeFileSync(output, `${metal} ${options.cutoff} ${UNIT}`);
    return { energy: file(output) };
  },
);

export const script = command({ name: "script", cache: true }, (energy) => ({
  argv: ["sh", here("script.sh"), energy as string],
  files: { "in.txt": fs.readFileSync(here("template.txt"), "utf8") },
}));

export const ask = task({ name: "ask", cache: true }, (oracle: any) => oracle.answer());
