import { expect, test } from "vitest";
import { begin, end, start, submit, traced, uid } from "../../views/timeline/fixtures/traced.ts";
import { backendTally } from "./queries.ts";
import { searchedIds } from "./task-search.ts";

const ALL = {
  node: null,
  only: null,
  from: null,
  range: null,
  text: "",
  kind: null,
  backend: null,
  state: null,
  cycle: null,
  sort: null,
  descending: false,
};
const RECORDS = [
  begin(0),
  ...["relax", "Anneal", "relax", "Ölbad", "relax"].map((name, n) => submit(n, uid(n + 1), { name })),
  start(10, uid(1)),
  end(40, uid(1)),
  start(10, uid(3)),
  { t: "retry", at: 11, uid: uid(3), error: "Lost Atoms" },
  start(12, uid(3), { attempt: 2 }),
  end(15, uid(3)),
  start(20, uid(4)),
  end(30, uid(4)),
  start(41, uid(5)),
];

test.each([
  [{}, "12345"],
  [{ descending: true }, "54321"],
  [{ sort: "ran" }, "34125"],
  [{ sort: "ran", descending: true }, "14325"],
  [{ sort: "name" }, "21354"],
  [{ text: "atoms RELAX" }, "3"],
  [{ name: "Anneal" }, "2"],
  [{ name: "rela" }, ""],
  [{ text: "ölb" }, "4"],
  [{ state: "done", from: uid(3) }, "34"],
  [{ range: [35, 50] }, "125"],
])("the search %j lists %s", (search, numbers) => {
  const { tables } = traced(RECORDS, 2);
  const rows = tables.workByIds(searchedIds(tables, { ...ALL, ...search } as any));
  expect(rows.map((row) => row.uid.at(-1)).join("")).toBe(numbers);
});

test("a row on the disk is the row that memory had, and the tally follows every change", () => {
  const { tables } = traced(RECORDS, 1);
  expect(tables.workIds([["uid = ?", uid(3)]])).toHaveLength(1);
  expect(tables.get("work", uid(3))).toMatchObject({
    state: "done",
    attempts: 2,
    history: [{ finished: 11 }, { finished: 15 }],
  });
  expect(backendTally(tables, "pool")).toEqual({ total: 5, pending: 1, running: 1, retried: 1 });
});

test("every word of a long search counts, and one past the limit is refused", () => {
  const words = Array.from({ length: 199 }, (_, n) => `w${n}`).join(" ");
  const failed = { t: "retry", at: 42, uid: uid(5), error: words };
  const { tables } = traced([...RECORDS, failed], 2);
  const search = (text: string) => searchedIds(tables, { ...ALL, text });
  expect(search(`${words} relax`)).toHaveLength(1);
  expect(search(`${words} anneal`)).toEqual([]);
  expect(() => search(`${words} relax anneal`)).toThrow("at most 200 words");
});
