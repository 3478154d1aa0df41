// The entry point of the thread that drives the awake clock. It imports none of the engine, so that it starts soon.
import { workerData } from "node:worker_threads";
import type { Pulse } from "./awake-clock.ts";

const { frozenMs, lastBeat, beatMs, maxGapMs } = workerData as Pulse;

function beat(): void {
  const time = process.hrtime.bigint() / 1_000_000n;
  const latest = Atomics.load(lastBeat, 0) + BigInt(maxGapMs);
  if (time - Atomics.load(frozenMs, 0) > latest) Atomics.store(frozenMs, 0, time - latest);
  Atomics.store(lastBeat, 0, time - Atomics.load(frozenMs, 0));
}

beat();
setInterval(beat, beatMs);
