import { accept, inline, NotAccepted, Rejected, task } from "flowscope";
import { expect, test } from "vitest";
import { z } from "zod";
import { failureOf, testFlow } from "../flow/fixtures/test-flow.ts";

const positive = (x: number) => {
  if (x <= 0) throw new Rejected(`${x} is not positive.`);
};

test("checks run in order up to the first rejection, and the record shows each that ran", async () => {
  const on = await testFlow({ here: inline() });
  const propose = task({ name: "propose" }, (earlier: number) => [-2, 3, 4][earlier]!);
  const checks = { positive, even: async (x: number) => x % 2 === 0 };
  const decision = await on.run(() =>
    accept("size", ({ length }) => propose(length), { checks, maxAttempts: 5 }),
  );
  const attempts = [
    { value: -2, rejectedBy: "positive", reason: "-2 is not positive." },
    { value: 3, rejectedBy: "even", reason: "The check even returned false." },
    { value: 4, rejectedBy: null, reason: null },
  ];
  expect(decision).toEqual({ value: 4, disposition: "accepted", attempts });
  expect(on.record.decisions()).toMatchObject([{ name: "size", ...decision }]);

  const spans = on.record.spans();
  const whole = spans.find(({ name }) => name === "accept size")!;
  const tries = spans.filter(({ parent }) => parent === whole.id);
  expect(whole.attributes).toEqual({
    "flowgentic.accept.name": "size",
    "flowgentic.accept.attempts.max": 5,
    "flowgentic.accept.attempts.used": 3,
    "flowgentic.accept.disposition": "accepted",
  });
  const labels = tries.map(({ events }) =>
    events.flatMap(({ attributes }) => attributes["gen_ai.evaluation.score.label"] ?? []),
  );
  expect(labels).toEqual([["fail"], ["pass", "fail"], ["pass", "pass"]]);
  expect(spans.filter(({ status }) => status === "error")).toEqual([]);
  const parents = spans.filter(({ name }) => name === "task propose").map(({ parent }) => parent);
  expect(parents).toEqual(tries.map(({ id }) => id));
});

test("produce gets a frozen copy of the earlier attempts, whatever it does to its own object", async () => {
  const reused = { points: [0] };
  const seen: any[] = [];
  const produce = (earlier: any) => {
    seen.push(earlier);
    reused.points[0]!++;
    return reused;
  };
  await accept("plan", produce, { checks: { third: ({ points }) => points[0] === 3 }, maxAttempts: 3 });
  expect(seen.map((earlier) => earlier.map(({ value }: any) => value.points[0]))).toEqual([[], [1], [1, 2]]);
  expect(() => seen[2].push(1)).toThrow(TypeError);
  expect(() => seen[2][0].value.points.push(1)).toThrow(TypeError);
});

test("the fallback gets the attempts and is not checked; with none, NotAccepted carries them", async () => {
  const fallback = (attempts: readonly unknown[]) => -attempts.length;
  const decision = await accept("x", () => 0, { checks: { positive }, maxAttempts: 2, fallback });
  expect(decision).toMatchObject({ value: -2, disposition: "fallback" });
  const error = await failureOf(accept("x", () => 0, { checks: { positive } }));
  expect(error).toBeInstanceOf(NotAccepted);
  expect(error.attempts).toEqual([{ value: 0, rejectedBy: "positive", reason: "0 is not positive." }]);
});

test("a zod error or Rejected is a rejection, also when it comes out of a task", async () => {
  const on = await testFlow({ here: inline() });
  const propose = task({ name: "propose" }, (earlier: number) => {
    if (earlier === 1) throw new Rejected("No JSON.", { check: "format" });
    return z.object({ xs: z.array(z.number()) }).parse({ xs: [earlier === 0 ? "a" : 1] });
  });
  const { attempts } = await on.run(() =>
    accept("plan", ({ length }) => propose(length), { maxAttempts: 3 }),
  );
  expect(attempts).toMatchObject([
    { value: undefined, rejectedBy: "schema", reason: expect.stringMatching(/^xs\[0\]: .*number/) },
    { rejectedBy: "format", reason: "No JSON." },
    { value: { xs: [1] }, rejectedBy: null },
  ]);
});

test("any other error is a failure at once: no second attempt and no fallback", async () => {
  let asked = 0;
  const bug = new TypeError("A bug in the check.");
  const options = { checks: { broken: () => Promise.reject(bug) }, maxAttempts: 3, fallback: () => 1 };
  expect(await failureOf(accept("x", () => ++asked, options))).toBe(bug);
  expect(asked).toBe(1);
});

test("a proposal that is falsy, or that cannot be recorded, is accepted as it is", async () => {
  const on = await testFlow({ here: inline() });
  for (const value of [0, false, null, undefined, { fit: () => 1 }])
    expect((await on.run(() => accept("x", () => value))).value).toBe(value);
});

test.each([
  [{ maxAttempts: 0 }, "maxAttempts must be a whole number from 1"],
  [{ check: {} }, 'no option "check"'],
  [{ checks: [positive] }, "checks must be an object of named functions"],
  [{ checks: null }, "checks must be an object of named functions"],
  [{ checks: { shape: z.number() } }, "shape must be a function"],
  [{ fallback: 3 }, "fallback must be a function"],
])("wrong options are named: %#", async (options, message) => {
  await expect(accept("x", () => 1, options as any)).rejects.toThrow(message);
});
