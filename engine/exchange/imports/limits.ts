import { InputError } from "../../system/input-error.ts";

/** docs/opentelemetry.md states each of these. */
export const MAX_FILE_BYTES = 256 << 20;
/** After decompression. */
export const MAX_REQUEST_BYTES = 64 << 20;
export const MAX_TRACES = 10_000;
export const MAX_DEPTH = 200;

export function checkFileSize(name: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new InputError(
    `${name} is larger than the ${MAX_FILE_BYTES >> 20} MiB that one import takes. Split a trace between lines: its parts join into one run. For a pack, use: flowscope import FILE`,
  );
}
