import path from "node:path";
import { outputPath, type OutputStream } from "../../flow/output-files.ts";
import type { Files } from "../../store/journal/files.ts";
import type { OutputTail } from "./answers.ts";

export const TAIL_BYTES = 64 * 1024;

export function outputTail(
  files: Files,
  uid: string | null,
  execution: number,
  stream: OutputStream,
): OutputTail {
  const name = outputPath(".", uid, execution, stream);
  const file = path.join(files.dir, name);
  const from = Math.max(0, (files.size(name) ?? 0) - TAIL_BYTES);
  const bytes = files.confined().read(name, from, TAIL_BYTES);
  if (!bytes) return { text: "", skipped: 0, file };
  // A cut tail starts at its first whole line, if it has one.
  const cut = from > 0 ? bytes.subarray(0, -1).indexOf("\n") + 1 : 0;
  return { text: bytes.toString("utf8", cut), skipped: from + cut, file };
}
