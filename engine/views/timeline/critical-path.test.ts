import { expect, test } from "vitest";
import { criticalPathOf } from "./path-cache.ts";
import { pathSummary } from "./path-summary.ts";
import { begin, end, finish, span, start, submit, traced, uid } from "./fixtures/traced.ts";

const [A, B, C] = [uid(1), uid(2), uid(3)];
const pathOf = (records: any[]) => criticalPathOf(traced(records), false)!;
const totalsOf = (records: any[]) =>
  Object.fromEntries(Object.entries(pathSummary(pathOf(records)).totals).filter(([, ms]) => ms > 0));
const marked = (records: any[]) => [...pathOf(records).items].map(({ id }) => id).sort();

test("a wait is for a slot until one is free, and a retry's delay is counted apart", () => {
  const records = [
    begin(0),
    submit(10, A),
    submit(10, B),
    start(12, A),
    end(50, A),
    start(53, B),
    { t: "retry", at: 60, uid: B, error: "no", delayMs: 20 },
    start(81, B, { attempt: 2 }),
    end(100, B),
    finish(105),
  ];
  expect(totalsOf(records)).toEqual({ code: 15, waiting: 38, overhead: 6, running: 26, delay: 20 });
  expect(marked(records)).toEqual([B]);
});

test("a cluster's queue is a wait for a slot, though none was in use", () => {
  expect(totalsOf([begin(0, "slurm"), submit(0, A), start(90, A), end(100, A), finish(100)])).toEqual({
    waiting: 90,
    running: 10,
  });
});

test("the path goes through the dependency that ended last", () => {
  const records = [
    begin(0, "threads", 2),
    submit(0, A),
    submit(0, B),
    submit(0, C, { dependencies: [A, B] }),
    start(0, A),
    start(0, B),
    end(20, B),
    end(70, A),
    start(70, C),
    end(100, C),
    finish(100),
  ];
  expect([totalsOf(records), marked(records)]).toEqual([{ running: 100 }, [A, C]]);
});

test("a chain of 20,000 dependencies is followed to its first task", () => {
  const chain = Array.from({ length: 20_000 }, (_, n) => uid(n + 1));
  const records = [
    begin(0),
    ...chain.map((id, n) => submit(0, id, { dependencies: n > 0 ? [chain[n - 1]] : [] })),
    ...chain.flatMap((id, n) => [start(n, id), end(n + 1, id)]),
  ];
  expect(pathOf(records).items.size).toBe(20_000);
});

test("a pause, and the time between a kill and a resume, count only while nothing runs", () => {
  const records = [
    begin(0),
    submit(0, A),
    start(0, A),
    { t: "pause", at: 10, reason: "user" },
    end(20, A),
    { t: "continue", at: 50 },
    submit(50, B),
    start(50, B),
    span("s", null, 60, 60),
    begin(1000),
    submit(1000, B),
    start(1000, B, { execution: 2 }),
    end(1010, B),
    finish(1010),
  ];
  expect(totalsOf(records)).toEqual({ running: 40, paused: 30 + 940 });
});

test("in a cycle, a node's time is the campaign's and the rest the engine's; a tool's span hides no task", () => {
  const cycle = uid(1, "cycle");
  const place = { cycle: 0, step: 0, node: "n", path: "0" };
  const records = [
    begin(0),
    submit(0, cycle, { place }),
    start(0, cycle),
    { t: "node", at: 5, place, state: "running" },
    submit(20, A, { owner: cycle }),
    start(20, A),
    end(60, A),
    span("tool", "abcdef0400000001", 19, 61, { "gen_ai.operation.name": "execute_tool" }),
    span("chat", "abcdef0400000001", 65, 85, { "gen_ai.operation.name": "chat" }),
    { t: "node", at: 90, place, state: "done" },
    end(100, cycle),
    finish(100),
  ];
  expect(totalsOf(records)).toEqual({ overhead: 15, code: 25, running: 60 });
  expect(marked(records)).toEqual(["chat", cycle, A]);
});

test("an action waits for its agent's worker to start, which is the engine's time", () => {
  const [service, action] = [uid(1, "service"), uid(1, "action")];
  const records = [
    begin(0),
    submit(0, service),
    submit(0, action, { service }),
    start(30, service),
    start(40, action),
    end(50, action),
    end(55, service),
    finish(55),
  ];
  expect(totalsOf(records)).toEqual({ overhead: 30, waiting: 10, running: 10, code: 5 });
});
