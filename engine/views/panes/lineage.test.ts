import { expect, test } from "vitest";
import { ACCEPT } from "../../accept/names.ts";
import { begin, span, submit, traced, uid } from "../timeline/fixtures/traced.ts";
import { lineageOf } from "./lineage.ts";

test("a node's task follows its own node's decision or an earlier step's, and never a parallel node's", () => {
  const owner = uid(1, "cycle");
  const place = (step: number, node: string) => ({ cycle: 0, step, node, path: node });
  const decide = (at: number, step: number, node: string) => ({
    ...span(node, null, at, at + 1, { [ACCEPT.name]: node, [ACCEPT.disposition]: "accepted" }),
    owner,
    place: place(step, node),
  });
  const data: any = traced([
    begin(0),
    submit(1, owner),
    decide(10, 0, "plan"),
    decide(20, 1, "left"),
    decide(30, 1, "right"),
    submit(40, uid(1), { owner, place: place(1, "left") }),
    submit(41, uid(2), { owner, place: place(1, "middle") }),
    submit(50, uid(3), { owner, place: place(2, "join") }),
  ]);
  const found = [1, 2, 3].map((number) => lineageOf(data, uid(number)).decision!);
  expect(found.map(({ relation, name }) => `${relation} ${name}`)).toEqual([
    "follows left",
    "follows plan",
    "guess right",
  ]);
});
