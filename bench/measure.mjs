import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { dropExtraCertificates } from "../scripts/steps.mjs";

export const CLI = path.join(import.meta.dirname, "..", "dist", "cli.js");

// The same delay at every start of Node would flatter the ratios.
dropExtraCertificates();

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs the contestants in turn, round after round, so that noise meets all alike. Gives the median of each figure. */
export async function interleave(rounds, contestants) {
  const samples = Object.entries(contestants).map(([name, run]) => ({ name, run, results: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { run, results } of round % 2 === 0 ? samples : samples.toReversed())
      results.push(await run());
  }
  const medians = (results) =>
    Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results.map((one) => one[key]))]));
  return Object.fromEntries(samples.map(({ name, results }) => [name, medians(results)]));
}

/** Calls `work` with a folder that is removed afterwards. */
export async function scratch(work) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-bench-"));
  try {
    return await work(dir);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

/** The JSON that a fresh process prints last, with `wallMs` for the process's whole life. */
export async function fresh(cwd, executable, args, { env, exitCode = 0 } = {}) {
  const start = performance.now();
  const { stdout } = await promisify(execFile)(executable, args, { cwd, env }).catch((error) => {
    if (error.code !== exitCode) throw error;
    return error;
  });
  return { wallMs: performance.now() - start, ...JSON.parse(stdout.trim().split("\n").at(-1)) };
}

export const flowscope = (dir, args, options) =>
  fresh(dir, process.execPath, [CLI, ...args, "--json"], options);

export const benchFile = (name) => path.resolve(import.meta.dirname, name);

/** A contestant that is a campaign, run by the command line. */
export const ours =
  (file, ...flags) =>
  async () => {
    const { wallMs, result } = await scratch((dir) => flowscope(dir, ["run", benchFile(file), ...flags]));
    return { wallMs, ...result };
  };

export const peer =
  (file, ...args) =>
  () =>
    scratch((dir) => fresh(dir, process.execPath, [benchFile(file), ...args]));
