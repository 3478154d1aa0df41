import fc from "fast-check";
import { expect, test } from "vitest";
import { taskLine } from "./task-lines.ts";

const text = fc.string({ unit: "binary", maxLength: 5 }).map((some) => `"\\\n${some}`);
const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), text).map((some) => JSON.parse(JSON.stringify(some)));
const sometimes = (some: unknown) => fc.option(fc.constant(some), { nil: undefined });
const rarely = (some: unknown) => fc.constantFrom(undefined, undefined, undefined, undefined, some);
const common = { at: fc.constant(1798230000000.125), uid: fc.constant("task.000001") };

// oxfmt-ignore
const records = fc.oneof(
  fc.record({
    t: fc.constant("submit"), ...common, kind: fc.constantFrom("task", "block"), name: text, key: fc.constant("a_-#1"),
    owner: fc.constantFrom(null, "block.000001"), args: value, backend: fc.option(text, { nil: undefined }),
    span: rarely("ab"), place: rarely({ cycle: 0 }), dependencies: rarely(["task.000002"]), command: rarely(true),
    parameters: fc.option(fc.array(text, { maxLength: 2 }), { nil: undefined }),
  }),
  fc.record({
    t: fc.constant("start"), ...common, attempt: fc.nat(), execution: fc.nat(), slot: sometimes(0), slots: rarely(2),
    worker: fc.option(text, { nil: undefined }), cpus: rarely(4),
  }),
  fc.record({
    t: fc.constant("end"), ...common, state: fc.constant("done"), value, group: sometimes(0),
    agentState: rarely(null), causes: rarely([]), inputs: rarely("ab"),
  }),
);

test("the quick form of a task's line is exactly its JSON", () => {
  const quick = new Set();
  fc.assert(
    fc.property(records, (record: any) => {
      const line = taskLine(record);
      if (line === undefined) return;
      quick.add(record.t);
      expect(line).toBe(`${JSON.stringify(record)}\n`);
    }),
    { seed: 9, numRuns: 1500 },
  );
  expect(quick.size).toBe(3);
});
