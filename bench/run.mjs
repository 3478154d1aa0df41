// Prints the table of docs/performance.md. Usage: npm run bench -- [NAME…] [--rounds N] [--python FILE] [--write]
import fs from "node:fs";
import os from "node:os";
import { parseArgs } from "node:util";
import { BENCHMARKS } from "./engine.mjs";
import { GROWTH_BENCHMARKS } from "./growth.mjs";
import { benchFile } from "./measure.mjs";
import { PYTHON_BENCHMARKS } from "./python.mjs";
import { WINDOW_BENCHMARKS } from "./window.mjs";

const VERDICTS = new Map([
  [true, "yes"],
  [false, "**no**"],
  [null, "not known"],
  [undefined, ""],
]);
const all = { ...BENCHMARKS, ...PYTHON_BENCHMARKS, ...GROWTH_BENCHMARKS, ...WINDOW_BENCHMARKS };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    python: { type: "string" },
    write: { type: "boolean" },
  },
});
const rounds = Number(values.rounds);
const unknown = positionals.find((name) => !Object.hasOwn(all, name));
if (unknown) refuse(`There is no benchmark "${unknown}". They are ${Object.keys(all).join(", ")}.`);
if (!Number.isInteger(rounds) || rounds < 1) refuse("--rounds must be a whole number from 1.");
if (values.write && positionals.length > 0) refuse("--write replaces the whole table, so it takes no names.");

const lines = [];
function print(...more) {
  lines.push(...more);
  console.log(more.join("\n"));
}

const machine = `${os.availableParallelism()} cores (${os.cpus()[0].model.trim()}), ${Math.round(os.totalmem() / 2 ** 30)} GiB`;
const load = `a load average of ${os.loadavg()[0].toFixed(1)} at the start`;
print(
  `Measured on ${machine}, ${os.type()}, Node ${process.versions.node}, with \`--rounds ${rounds}\` and ${load}.`,
);
print("", "| Work | Measured | Target | Met |", "| --- | --- | --- | --- |");
for (const name of positionals.length > 0 ? positionals : Object.keys(all)) {
  for (const { work, measured, target, met } of await all[name]({ rounds, python: values.python }))
    print(`| ${work} | ${measured} | ${target} | ${VERDICTS.get(met)} |`);
}

if (values.write) {
  const page = benchFile("../docs/performance.md");
  const figures = /(?<=## Figures\n\n).*?(?=\n\n## )/s;
  fs.writeFileSync(
    page,
    fs.readFileSync(page, "utf8").replace(figures, () => lines.join("\n")),
  );
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}
