/**
 * Time that stands still while the process does: under SIGSTOP, in a laptop's sleep, in a suspended job. Every
 * timeout and grace period is measured by it.
 *
 * A late timer cannot tell a frozen process from a busy thread. So a thread that does nothing else beats in shared
 * memory, and the part of a silence beyond `MAX_GAP_MS` counts as frozen.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { Worker } from "node:worker_threads";
import { entryPath } from "./installation.ts";
import { longTimeout } from "./long-timeout.ts";

const BEAT_MS = 100;
/** So much of each freeze still counts. */
const MAX_GAP_MS = 250;

export interface Pulse {
  frozenMs: BigInt64Array;
  /** In awake time. */
  lastBeat: BigInt64Array;
  beatMs: number;
  maxGapMs: number;
}

/** The thread lives on, and must not keep alive the task that happened to start it. */
const outsideAnyTask = AsyncLocalStorage.snapshot();

let pulse: Pulse | undefined;
let started = false;

/** The same in every thread and process of a machine. */
export function machineMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

/** Milliseconds from an arbitrary origin. The first call starts the thread, which most runs never need. */
export function awakeTime(): number {
  if (!started) startPulse();
  if (!pulse) return machineMs();
  // Just after a freeze no beat has yet measured it. The beat is read first, since it is written last.
  const latest = Number(Atomics.load(pulse.lastBeat, 0)) + MAX_GAP_MS;
  return Math.min(latest, machineMs() - Number(Atomics.load(pulse.frozenMs, 0)));
}

/** `fire` is told how long the process was frozen meanwhile. Gives its canceller. */
export function awakeTimeout(fire: (frozenMs: number) => void, ms: number, { ref = true } = {}): () => void {
  const began = machineMs();
  const beganAwake = awakeTime();
  const check = (): void => {
    const passed = awakeTime() - beganAwake;
    if (passed < ms) cancel = longTimeout(check, Math.ceil(ms - passed), ref);
    else fire(Math.max(0, machineMs() - began - passed));
  };
  let cancel = longTimeout(check, ms, ref);
  return () => cancel();
}

export function awakeSleep(ms: number, options?: { ref: boolean }): Promise<void> {
  return new Promise((resolve) => awakeTimeout(() => resolve(), ms, options));
}

function startPulse(): void {
  started = true;
  try {
    const cell = (): BigInt64Array => new BigInt64Array(new SharedArrayBuffer(8));
    const made: Pulse = { frozenMs: cell(), lastBeat: cell(), beatMs: BEAT_MS, maxGapMs: MAX_GAP_MS };
    made.lastBeat[0] = BigInt(Math.floor(machineMs()));
    const options = { execArgv: [], workerData: made };
    const thread = outsideAnyTask(() => new Worker(entryPath("pulse-thread"), options));
    thread.on("error", () => {
      pulse = undefined;
    });
    thread.unref();
    pulse = made;
  } catch {
    // With no thread to spare, timeouts must still fire. They then count all time.
  }
}
