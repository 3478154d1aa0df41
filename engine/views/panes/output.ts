import fs from "node:fs";
import { outputPath, type OutputStream } from "../../flow/output-files.ts";
import { confine } from "../../system/confine.ts";
import type { OutputTail } from "./answers.ts";
import { readRange } from "../../system/read-range.ts";

export const TAIL_BYTES = 64 * 1024;

export function outputTail(
  dir: string,
  uid: string | null,
  execution: number,
  stream: OutputStream,
): OutputTail {
  const file = outputPath(dir, uid, execution, stream);
  if (!fs.existsSync(file)) return { text: "", skipped: 0, file };
  const real = confine(dir, file);
  const from = Math.max(0, fs.statSync(real).size - TAIL_BYTES);
  const bytes = readRange(real, from, TAIL_BYTES);
  // A cut tail starts at its first whole line, if it has one.
  const cut = from > 0 ? bytes.subarray(0, -1).indexOf("\n") + 1 : 0;
  return { text: bytes.toString("utf8", cut), skipped: from + cut, file };
}
