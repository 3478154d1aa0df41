const origin = performance.timeOrigin;

/** Milliseconds since the epoch, to the microsecond. Within a process it never goes back. */
export function now(): number {
  return Math.round((origin + performance.now()) * 1000) / 1000;
}
