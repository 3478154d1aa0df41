import { expect, test } from "vitest";
import { begin, submit, traced, uid } from "../../views/timeline/fixtures/traced.ts";
import { decisionPage } from "./queries.ts";

test("from a task on, the decisions that had ended before it are left out", () => {
  const { tables } = traced([begin(0), submit(10, uid(1))]);
  for (const [id, finished] of Object.entries({ before: 9, around: 11, open: null }))
    tables.put("decisions", id, { id, started: 5, finished } as any);
  tables.flush();
  const { rows } = decisionPage(tables, { node: null, from: uid(1) }, 0, 10);
  expect(rows.map(({ id }) => id)).toEqual(["around", "open"]);
});
