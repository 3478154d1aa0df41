// What a campaign that prints without a pause costs in memory.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { benchFile, CLI, scratch } from "./measure.mjs";

const LINE_BYTES = 400;
/** The slow reader takes nothing for this long, and then keeps up. */
const STALL_MS = 8000;
const REPORT_PEAK = `data:text/javascript,import { isMainThread } from "node:worker_threads";
if (isMainThread) process.on("exit", () => console.log(process.resourceUsage().maxRSS / 1024));`;

/** The peak memory in MiB of the command, and of the campaign's own process if it has one. */
export function peakWhilePrinting(file, { megabytes, slow, flags = [] }) {
  const lines = (megabytes * 1e6) / LINE_BYTES;
  const words = ["run", benchFile(file), "--lines", `${lines}`, "--json", ...flags];
  return scratch(async (cwd) => {
    const child = spawn(process.execPath, ["--import", REPORT_PEAK, CLI, ...words], { cwd });
    const output = text(child.stdout);
    child.stderr.on("readable", () => {});
    if (slow) await sleep(STALL_MS);
    let bytes = 0;
    for await (const chunk of child.stderr) bytes += chunk.length;
    assert(bytes >= lines * LINE_BYTES);
    const [outcome, peak] = (await output).trim().split("\n").map(JSON.parse);
    return peak + outcome.result.peakMb;
  });
}
