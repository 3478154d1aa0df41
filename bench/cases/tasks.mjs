import { task } from "flowscope";

export const addOne = task({ name: "add_one" }, (x) => x + 1);

export const echo = task({ name: "echo" }, (value) => value);

/** Blocks its thread, as a computation would. */
export const pause = task({ name: "pause" }, (ms) => {
  if (ms > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
});

/** So that the start of the workers is in no figure but the cold start's. */
export const warmUp = (workers = 2) => Promise.all(Array.from({ length: workers }, (_, x) => addOne(x)));
