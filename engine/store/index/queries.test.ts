import { expect, test } from "vitest";
import { begin, span, submit, traced, uid } from "../../views/timeline/fixtures/traced.ts";
import { decisionPage } from "./queries.ts";
import { ACCEPT } from "../../accept/names.ts";

test("from a task on, the decisions that had ended before it are left out", () => {
  const decisions = Object.entries({ before: 9, around: 11, open: undefined }).map(([id, finished]) =>
    span(id, null, 5, finished, { [ACCEPT.name]: id }),
  );
  const { tables } = traced([begin(0), submit(10, uid(1)), ...decisions]);
  const { rows } = decisionPage(tables, { node: null, from: uid(1) }, 0, 10);
  expect(rows.map(({ id }) => id)).toEqual(["around", "open"]);
});
