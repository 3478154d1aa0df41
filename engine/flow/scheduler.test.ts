// Properties of the scheduler, over random graphs of tasks and blocks with failures and cancellations.
import fc from "fast-check";
import { inline, processes, threads } from "flowscope";
import { expect, test } from "vitest";
import { loadTasks, testFlow, type TestFlow } from "./fixtures/test-flow.ts";

const { start, load } = loadTasks(import.meta.url, "./fixtures/random-work.mjs");
const SLOTS = 3;

const rarely = <T>(odd: fc.Arbitrary<T>, usual: T, weight = 5) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: odd, weight: 1 });

interface Mix {
  depth: number;
  length: number;
  /** How many plain steps there are to one that is odd in some way. */
  calm: number;
  exits?: boolean;
}

function plans({ depth, length, calm, exits = false }: Mix): fc.Arbitrary<any[]> {
  const inner = depth === 0 ? fc.constant([]) : plans({ depth: depth - 1, length: 3, calm: 4, exits });
  const step = fc.record({
    after: rarely(fc.array(fc.nat(), { maxLength: 3 }), [], calm / 4),
    cpus: rarely(fc.integer({ min: 2, max: SLOTS }), 1, calm),
    turns: rarely(fc.nat(4), 0, calm / 4),
    failures: rarely(fc.integer({ min: 1, max: 2 }), 0, calm),
    maxAttempts: fc.integer({ min: 1, max: 3 }),
    exits: rarely(fc.constant(exits), false, calm * 4),
    block: rarely(fc.constant(true), false, calm),
    cancel: rarely<unknown>(fc.oneof(fc.nat(), fc.constant("at once")), null, calm),
    plan: rarely(inner, [], calm / 2),
  });
  return fc.array(step, { maxLength: length, size: "max" });
}

/** The most slots in use at once, by the record. A task with tasks of its own lends its slots, so it is left out. */
function busiest(records: any[]) {
  const parents = new Set(records.map(({ owner }) => owner));
  const held = new Map<string, number>();
  let most = 0;
  for (const { t, uid, slots = 1 } of records) {
    if (t === "start" && uid.startsWith("task") && !parents.has(uid)) held.set(uid, slots);
    if (t === "retry" || t === "end") held.delete(uid);
    most = Math.max(
      most,
      [...held.values()].reduce((sum, count) => sum + count, 0),
    );
  }
  return most;
}

async function check(on: TestFlow, plan: any[], seen: Set<string>) {
  const log = on.flag();
  const earlier = on.journal().length;
  let futures: any[] = [];
  const outcomes: any[] = await on.run(() => Promise.allSettled((futures = start(plan, log.file))));
  const records = on.journal().slice(earlier);
  const byUid = new Map<string, any[]>();
  for (const record of records) byUid.set(record.uid, [...(byUid.get(record.uid) ?? []), record]);

  for (const own of byUid.values()) {
    // Work that failed is submitted again, under its uid, when its owner is retried.
    expect(own.map(({ t }) => t).join(" ")).toMatch(/^(submit( start retry)*( start)? end ?)+$/);
    const [{ owner }, end] = [own[0], own.at(-1)];
    if (owner) expect(records.indexOf(end)).toBeLessThan(records.indexOf(byUid.get(owner)!.at(-1)));
    seen.add(end.value?.entries?.find(([key]: string[]) => key === "code")?.[1] ?? end.state);
  }
  const starts = records.filter(({ t }) => t === "start").map(({ uid, attempt }) => `${uid} ${attempt}`);
  const unmatched = [...starts];
  for (const line of log.text().split("\n").filter(Boolean)) {
    expect(unmatched, "Every execution is on the record.").toContain(line);
    unmatched.splice(unmatched.indexOf(line), 1);
  }
  expect(busiest(records)).toBeLessThanOrEqual(SLOTS);

  plan.forEach((step, index) => {
    const { uid, state } = futures[index];
    const own = byUid.get(uid)!;
    const attempts = own.filter(({ t }) => t === "start").length;
    expect([own.at(-1).state, outcomes[index].status]).toEqual([
      state,
      state === "done" ? "fulfilled" : "rejected",
    ]);
    if (state === "cancelled") expect(step.cancel).not.toBeNull();
    if (step.block || state === "cancelled") return;
    const inputs = index === 0 ? [] : step.after.map((at: number) => outcomes[at % index]);
    if (inputs.some(({ status }: any) => status === "rejected"))
      return expect([outcomes[index].reason.code, attempts]).toEqual(["dependency", 0]);
    const fails = step.exits || step.failures >= step.maxAttempts;
    expect([state, attempts]).toEqual(fails ? ["failed", step.maxAttempts] : ["done", step.failures + 1]);
    if (!fails && step.plan.length === 0)
      expect(outcomes[index].value).toBe(inputs.reduce((sum: number, { value }: any) => sum + value, 1));
  });
}

async function holdsOn(backend: unknown, mix: Mix, numRuns: number, after = () => {}) {
  const on = await testFlow({ subject: backend });
  const seen = new Set<string>();
  const property = fc.asyncProperty(plans(mix), (plan) => check(on, plan, seen).then(after));
  await fc.assert(property, { seed: Number(process.env.SEED ?? 3), numRuns, endOnFailure: true });
  const endings = ["done", "failed", "cancelled", "dependency", ...(mix.exits ? ["lost_worker"] : [])];
  expect([...seen].sort()).toEqual(endings.sort());
}

test("on one thread, where the tasks themselves count the slots in use", async () => {
  await holdsOn({ ...inline(), slots: SLOTS }, { depth: 3, length: 12, calm: 4 }, 80, () => {
    expect(load).toMatchObject({ bodies: 0, cpus: 0 });
  });
  expect(load.peak).toBe(SLOTS);
});

test("on threads, with nested tasks", () =>
  holdsOn(threads({ workers: SLOTS }), { depth: 2, length: 12, calm: 4 }, 30));

test.each([
  ["threads", threads],
  ["processes", processes],
])("on %s, with floods of short tasks and workers that exit", (_name, backend) =>
  holdsOn(backend({ workers: SLOTS }), { depth: 1, length: 300, calm: 40, exits: true }, 6),
);
