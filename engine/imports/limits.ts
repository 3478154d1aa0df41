import { InputError } from "../input-error.ts";

/** docs/opentelemetry.md states each of these. */
export const MOST_FILE_BYTES = 256 << 20;
/** After decompression. */
export const MOST_REQUEST_BYTES = 64 << 20;
export const MOST_TRACES = 10_000;
export const MOST_DEPTH = 200;

export function checkFileSize(name: string, bytes: number): void {
  if (bytes <= MOST_FILE_BYTES) return;
  throw new InputError(
    `${name} is larger than the ${MOST_FILE_BYTES >> 20} MiB that one import takes. Split it between lines: the parts of a trace join into one run.`,
  );
}
