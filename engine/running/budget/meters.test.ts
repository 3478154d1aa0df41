import { expect, test } from "vitest";
import { spanIdOf } from "../../flow/uid.ts";
import { MemoryTables } from "../../store/projection/memory-tables.ts";
import { project } from "../../store/projection/project.ts";
import { modelCalls, sumUsage } from "../../store/usage/usage.ts";
import { CallMeter } from "./call-meter.ts";
import { WorkMeter } from "./work-meter.ts";

const HOUR = 3_600_000;
const PRICES = { known: { input: 2, output: 8 } };
const chat = (tokens: number, model = "known") => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.request.model": model,
  "gen_ai.usage.input_tokens": tokens,
  "gen_ai.usage.output_tokens": 1,
});

test("calls are counted as they come just as a whole run's are, in any nesting", () => {
  const kinds = [
    {},
    chat(10),
    chat(300, "other"),
    { "gen_ai.operation.name": "chat" },
    { "gen_ai.operation.name": "execute_tool" },
    { "gen_ai.usage.input_tokens": 5000 },
  ];
  for (let seed = 0; seed < kinds.length ** 4; seed++) {
    const spans = [null, "0", "1", "0"].map((parent, n): any => {
      const attributes = kinds[Math.floor(seed / kinds.length ** n) % kinds.length];
      return { t: "span", at: 1, id: String(n), parent, owner: null, attributes };
    });
    const meter = new CallMeter("");
    meter.setPrices(PRICES);
    for (const span of spans) meter.add(span);
    for (const span of spans.toReversed()) meter.add({ ...span, end: 2 });
    const { input, output, cost, unmeasured, unpriced } = sumUsage(modelCalls(spans), PRICES);
    expect([seed, meter.tokens, meter.cost, meter.unmeasured, meter.unpriced.length > 0]).toEqual([
      seed,
      (input ?? 0) + (output ?? 0),
      expect.closeTo(cost ?? 0, 12),
      unmeasured,
      unpriced > 0,
    ]);
  }
});

test("a total around a task is not counted twice, and a call that replay makes again is", () => {
  const meter = new CallMeter("p");
  const span = (id: string, parent: string | null, at: number, attributes: object): any => ({
    t: "span",
    at,
    end: at,
    id,
    parent,
    attributes,
  });
  meter.add(span("around", null, 1, {}));
  meter.add({ t: "submit", uid: "task.000001", owner: null, span: "around" } as any);
  meter.add(span("inside", spanIdOf("p", "task.000001"), 2, chat(9)));
  meter.add(span("around", null, 1, chat(9)));
  expect(meter.tokens).toBe(10);
  for (const at of [3, 3, 4]) meter.add(span("own", null, at, chat(99)));
  expect(meter.tokens).toBe(210);
});

test("a call that two instrumentations record side by side is charged once", () => {
  const meter = new CallMeter("");
  const client = {
    "openinference.span.kind": "LLM",
    "llm.token_count.prompt": 9,
    "llm.token_count.completion": 1,
  };
  meter.add({ t: "span", id: "a", scope: "client", at: 2, end: 8, attributes: client } as any);
  expect(meter.tokens).toBe(10);
  const chain: any = { t: "span", id: "b", scope: "chain", at: 1, end: 9, attributes: chat(9) };
  for (const record of [chain, chain]) meter.add(record);
  expect([meter.tokens, meter.unmeasured]).toEqual([10, 0]);
});

test("a task that failed, as with its campaign's process, is still one task when a resume runs it again", () => {
  const meter = new WorkMeter();
  const uid = "task.000001";
  const records: any[] = [
    { t: "start", at: 0, uid, execution: 1 },
    { t: "end", at: HOUR, uid, state: "failed" },
    { t: "begin", at: 2 * HOUR },
    { t: "start", at: 2 * HOUR, uid, execution: 2 },
  ];
  for (const record of records) meter.add(record);
  expect([meter.tasks, meter.coreHours(3 * HOUR)]).toEqual([1, 2]);
});

test("core-hours are those of the rows, through retries, a kill and a job that is taken over", () => {
  const at = (hours: number, t: string, task: number, more = {}): any => ({
    t,
    at: hours * HOUR,
    uid: `task.00000${task}`,
    kind: "task",
    value: null,
    error: null,
    ...more,
  });
  const begin = (hours: number): any => ({ t: "begin", at: hours * HOUR, settings: {}, provenance: null });
  const records = [
    { t: "run", at: 0 } as any,
    begin(0),
    ...[1, 2, 3].map((task) => at(0, "submit", task)),
    at(0, "start", 1, { execution: 1, slots: 2 }),
    at(0, "placed", 2, { execution: 1, reason: "Priority" }),
    at(1, "start", 2, { execution: 1, cpus: 8 }),
    at(1, "retry", 1),
    at(2, "start", 1, { execution: 2, slots: 2 }),
    { t: "meters", at: 3 * HOUR },
    begin(10),
    ...[1, 2].map((task) => at(10, "submit", task)),
    at(1, "start", 2, { execution: 1, cpus: 8 }),
    at(5, "end", 2, { state: "done" }),
    at(10, "start", 1, { execution: 3, slots: 2 }),
  ];
  const meter = new WorkMeter();
  for (const record of records) meter.add(record);
  expect([meter.tasks, meter.coreHours(11 * HOUR)]).toEqual([2, 2 + 2 + 32 + 2]);
  const tables = new MemoryTables();
  project([...records, { t: "finish", at: 11 * HOUR, status: "cancelled" }], tables, {
    get: () => null,
  } as any);
  const attempts = tables.all("work").flatMap(({ history }) => history);
  const ms = attempts.reduce((sum, one) => sum + (one.finished! - one.started) * (one.cpus ?? one.slots!), 0);
  expect(ms / HOUR).toBe(38);
});
