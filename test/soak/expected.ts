// What the programs must give, and the tasks that they must run, worked out with no engine.
import { mix } from "./programs/mix.ts";

export type Shape = "tree" | "graph";

export function expectedCampaign(seed: number, shape: Shape) {
  const calls: string[] = [];
  const ledger = { sum: 0, entries: 0 };
  const compute = (name: string, x: number, y = x) => (calls.push(`${name}:${x}`), mix(y, 1));
  const add = (x: number) => {
    ledger.sum += x % 1000;
    ledger.entries++;
  };
  const grow = (x: number, depth: number): number => {
    const child = (n: number) => grow(mix(x, 10 + n), depth - 1);
    const leaves = [
      () => compute("plain", x),
      () => compute("flaky", x),
      () => compute("doomed", x),
      () => (add(x), compute("reporting", x)),
      () => compute("nesting", x, compute("nested", x)),
      () => compute("plain", compute("plain", x)),
      () => mix(x, 6),
      () => (add(x), mix(x, 7)),
    ];
    const branches = [
      () => mix(mix(child(0), child(1)), child(2)),
      () => grow(child(0), depth - 1),
      () => mix(child(0), child(1)),
      () => mix(child(2), mix(child(0), child(1))),
    ];
    const choices = depth === 0 ? leaves : branches;
    return choices[(mix(x, 3) >>> 4) % choices.length]();
  };
  const metrics: number[] = [];
  let x = mix(seed, 0);
  for (let n = 0; n < 6; n++) {
    x = shape === "tree" ? grow(x, 3) : grow(mix(grow(x, 2), grow(grow(mix(x, 4), 1), 0)), 1);
    metrics.push(x);
  }
  const burst = Array.from({ length: 60 }, (_, n) => (calls.push(`quick:${x + n}`), mix(x + n, 5)));
  return { result: { x: burst.reduce(mix), ledger }, metrics, calls };
}

/** After a turn for each of `said`. */
export function expectedChat(said: number[]) {
  const calls: string[] = [];
  const replies: number[] = [];
  let store = {};
  for (const say of said)
    for (let step = 0; step < 4; step++) {
      const count = replies.length + 1;
      const [left, right] = [1, 2].map((salt) => {
        const x = mix(mix(replies.reduce(mix, say), count), salt);
        calls.push(`plain:${x}`);
        return mix(x, 1);
      });
      replies.push(mix(left, right));
      store = { left: { count }, right: { count }, "left-result": { y: left }, "right-result": { y: right } };
    }
  return { result: { say: said.at(-1), replies }, store, calls };
}
