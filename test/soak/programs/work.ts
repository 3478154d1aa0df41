// The tasks of the soak's programs. Each says in the trial's log that it runs: see ../log.ts.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, command, task, taskContext } from "flowscope";
import { mix } from "./mix.ts";

const { SOAK_LOG, SOAK_START } = process.env;

export function note(event: string, call = "-", uid = "-") {
  fs.appendFileSync(SOAK_LOG!, `${event} ${SOAK_START} ${process.pid} ${call} ${uid}\n`);
}

/** Logs that the caller has been given the result. */
export async function seen(call: string, future: PromiseLike<number>) {
  const result = await future;
  note("seen", call);
  return result;
}

async function compute(name: string, x: number, y = x) {
  note("ran", `${name}:${x}`, taskContext().uid);
  await sleep(Math.random() * 8);
  return mix(y, 1);
}

export class Ledger extends Agent {
  state = { sum: 0, entries: 0 };
  async add(x: number) {
    note("acted");
    await sleep(Math.random() * 2);
    this.state.sum += x % 1000;
    this.state.entries++;
  }
  async read() {
    return this.state;
  }
}

/** Enough to outlast every worker that a trial kills. */
export const retry = { maxAttempts: 50, delayMs: 2 };

export const plain = task({ name: "plain" }, (x: number) => compute("plain", x));
export const flaky = task({ name: "flaky", retry }, async (x: number) => {
  const y = await compute("flaky", x);
  if (taskContext().attempt === 1) throw new Error("flaked");
  return y;
});
export const doomed = task({ name: "doomed" }, async (x: number) => {
  throw new RangeError(String(await compute("doomed", x)));
});
export const reporting = task({ name: "reporting" }, async (x: number, ledger) => {
  await ledger.add(x);
  return compute("reporting", x);
});
const nested = task({ name: "nested" }, (x: number) => compute("nested", x));
export const nesting = task({ name: "nesting" }, async (x: number) =>
  compute("nesting", x, await seen(`nested:${x}`, nested(x))),
);
/** Short enough to travel in batches. */
export const quick = task({ name: "quick" }, (x: number) => {
  note("ran", `quick:${x}`, taskContext().uid);
  return mix(x, 5);
});
export const echo = command({ name: "echo" }, (x: number) => ({ argv: ["echo", String(mix(x, 6))] }));
export const shared = task({ name: "shared", cache: true }, async (x: number) => {
  const y = await compute("shared", x);
  while (fs.existsSync(`${SOAK_LOG}.gate-${x}`)) await sleep(5);
  return y;
});
