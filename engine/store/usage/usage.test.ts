import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { readPrices } from "./prices.ts";
import { modelCalls, runUsage, sumUsage } from "./usage.ts";
import { DiskFiles } from "../journal/disk-files.ts";

const span = (id, parent, operation, input?, output?, more = {}): any => ({
  id,
  parent,
  attributes: {
    "gen_ai.operation.name": operation,
    "gen_ai.usage.input_tokens": input,
    "gen_ai.usage.output_tokens": output,
    ...more,
  },
});
const total = (...spans) => sumUsage(modelCalls(spans));

test("a parent that repeats its children's usage adds nothing", () => {
  expect(
    total(
      span("agent", null, "invoke_agent", 30, 7),
      span("step", "agent", undefined),
      span("a", "step", "chat", 10, 3),
      span("b", "agent", "chat", 20, 4),
      span("b again", "b", "chat", 20, 4),
    ),
  ).toMatchObject({ calls: 2, input: 30, output: 7, unmeasured: 0 });
});

test("one call that two spans record is measured if either is", () => {
  const once = { calls: 1, input: 5, unmeasured: 0 };
  expect(total(span("a", null, "chat", 5, 1), span("b", "a", "chat"))).toMatchObject(once);
  expect(total(span("a", null, "chat"), span("b", "a", "chat", 5, 1))).toMatchObject(once);
  expect(total(span("a", null, "chat"), span("b", "a", "chat"))).toMatchObject({ calls: 1, unmeasured: 1 });
});

test("a call inside a tool is another call", () => {
  const spans = [span("a", null, "chat", 5, 1), span("t", "a", "execute_tool"), span("b", "t", "chat", 2, 1)];
  expect(total(...spans)).toMatchObject({ calls: 2, input: 7 });
});

test("a call with no usage is not measured, and never zero", () => {
  expect(total(span("a", null, "chat"))).toMatchObject({ calls: 1, unmeasured: 1, input: null, cost: null });
  expect(total(span("a", null, "chat", 0, 0))).toMatchObject({ unmeasured: 0, input: 0 });
});

test("the older names count, also as text", () => {
  const old = { "gen_ai.usage.prompt_tokens": "12", "gen_ai.usage.completion_tokens": 3 };
  expect(total(span("a", null, undefined, undefined, undefined, old))).toMatchObject({
    input: 12,
    output: 3,
  });
});

test("cached and reasoning tokens are parts of the totals, and only priced models have a cost", () => {
  const parts = {
    "gen_ai.request.model": "m",
    "gen_ai.usage.cache_read.input_tokens": 400_000,
    "gen_ai.usage.reasoning.output_tokens": 100_000,
  };
  const calls = [
    span("a", null, "chat", 1e6, 500_000, parts),
    span("b", null, "chat", 1, 1, { "gen_ai.request.model": "constructor" }),
  ];
  expect(sumUsage(calls, { m: { input: 2, output: 10, cachedInput: 0.5 } })).toEqual({
    calls: 2,
    unmeasured: 0,
    input: 1_000_001,
    output: 500_001,
    cached: 400_000,
    reasoning: 100_000,
    cost: 6.4,
    unpriced: 1,
  });
});

test("usage is summed by decision, node and cycle, even where parents form a ring", () => {
  const at = (cycle, node, row) => ({ ...row, place: { cycle, node } });
  const usage = runUsage([
    span("accept", "task", undefined, undefined, undefined, { "flowgentic.accept.name": "plan" }),
    span("task", "accept", undefined),
    at(0, "planner", span("a", "task", "chat", 1, 1)),
    at(1, "planner", span("b", "task", "chat", 2, 1)),
    at(1, "analyst", span("c", null, "chat", 4, 1)),
  ]);
  expect(usage).toMatchObject({
    run: { input: 7 },
    cycles: { 0: { input: 1 }, 1: { input: 6 } },
    nodes: { planner: { input: 3 }, analyst: { input: 4 } },
    decisions: { accept: { input: 3, calls: 2 } },
  });
});

test("prices are read as Windows saves them, and a misspelt one is named", () => {
  const folder = workspace();
  expect(readPrices(new DiskFiles(folder.dir))).toEqual({});
  folder.write("prices.json", '\ufeff{\r\n"m": { "input": 1, "output": 2 }\r\n}');
  expect(readPrices(new DiskFiles(folder.dir))).toEqual({ m: { input: 1, output: 2 } });
  folder.write("prices.json", '{ "m": { "input": 1, "output": 2, "cached": 1 } }');
  expect(() => readPrices(new DiskFiles(folder.dir))).toThrow(/prices.json: m: .*"cached"/);
});

test("a call that two instrumentations record side by side is one, and calls that only look alike are not", () => {
  const call = (scope, at, end, more = {}) => ({
    ...span(`${scope} ${at}`, null, "chat", 5, 1, more),
    scope,
    at,
    end,
  });
  const answer = (id) => ({ "gen_ai.response.id": id });
  const calls = (...spans) => total(...spans).calls;
  expect({
    twice: calls(call("chain", 0, 100), call("client", 10, 90)),
    "two at once, each twice": calls(
      call("chain", 0, 100),
      call("chain", 1, 101),
      call("client", 10, 90),
      call("client", 11, 91),
    ),
    "one instrumentation": calls(call("chain", 0, 100), call("chain", 10, 90)),
    "one after another": calls(call("chain", 0, 100), call("client", 100, 200)),
    overlapping: calls(call("chain", 0, 100), call("client", 50, 200)),
    "other answers": calls(call("chain", 0, 100, answer("a")), call("client", 10, 90, answer("b"))),
    "other counts": calls(call("chain", 0, 100), call("client", 10, 90, { "gen_ai.usage.output_tokens": 2 })),
  }).toEqual({
    twice: 1,
    "two at once, each twice": 2,
    "one instrumentation": 2,
    "one after another": 2,
    overlapping: 2,
    "other answers": 2,
    "other counts": 2,
  });
});
