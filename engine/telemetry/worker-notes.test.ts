import { expect, test } from "vitest";
import type { Scope } from "../flow/scope.ts";
import { WorkerNotes } from "./worker-notes.ts";

/** One run through some code, by a worker whose ids all begin with `salt`. */
function runThrough(salt: string, replayed: boolean) {
  const records: any[] = [];
  let count = 0;
  const scope = {
    run: { spanPrefix: "abcdef0" },
    uid: "block.000002",
    note: (note: unknown) => records.push(note),
    stableId: (label: string) => (replayed ? `${label} ${count++}` : undefined),
  } as unknown as Scope;
  const notes = new WorkerNotes();
  const [outer, inner, tool, model, log] = [1, 2, 3, 4, 5].map((n) => salt + n);
  const chat = { operation: "chat", model: "m", messages: [], about: {} };
  for (const note of [
    { t: "span", id: outer },
    { t: "span", id: inner, parent: outer },
    { t: "log", id: log, span: inner },
    { t: "span", id: inner, parent: outer, end: 1, links: [{ traceId: "t", spanId: outer }] },
    { t: "langchain", event: "tool", id: tool, parent: outer, data: { name: "look", input: "" } },
    { t: "langchain", event: "model", id: model, parent: tool, data: chat },
  ])
    notes.record(scope, note as any);
  return { records, ids: records.map(({ id }) => id), ofInner: notes.spanOf(inner) };
}

test("replayed code gets its ids again, wherever they are mentioned, but a model's call is a new one", () => {
  const { records, ids, ofInner } = runThrough("a", true);
  const [outer, inner, , , tool] = ids;
  expect(records).toMatchObject([
    { parent: "abcdef0100000002" },
    { parent: outer },
    { span: inner },
    { id: inner, parent: outer, links: [{ spanId: outer }] },
    { parent: outer },
    { parent: tool },
  ]);
  expect(ofInner).toBe(inner);
  const again = runThrough("b", true).ids;
  expect(again.slice(0, 5)).toEqual(ids.slice(0, 5));
  expect(again[5]).not.toBe(ids[5]);
});

test("other code keeps the worker's ids", () => {
  expect(runThrough("a", false).ids.slice(0, 4)).toEqual(["a1", "a2", "a5", "a2"]);
});
