import { expect, test } from "vitest";
import { fold } from "./folding.ts";

const hop = (text: string) => ({ source: text.split(" ")[0], target: text.split(" ")[1] });
const view = {
  drawing: {
    id: "g",
    name: "g",
    nodes: ["plan", "sub:a", "sub:b", "subtle"].map((id) => ({ id, name: id })),
    edges: ["plan sub:a", "sub:a sub:b", "sub:b subtle"].map((text) => ({
      ...hop(text),
      conditional: false,
    })),
  },
  taken: ["plan sub:a", "plan sub:b", "sub:a sub:b", "plan elsewhere"].map((text) => ({
    ...hop(text),
    count: 2,
    current: true,
  })),
};
const lines = (folded: string[]) =>
  fold(view, folded).edges.map(({ source, target, kind, count }) => `${source} ${target} ${kind} ${count}`);

test("a jump that the drawing lacks is added once it has been taken", () => {
  expect(lines([])).toEqual([
    "plan sub:a plain 2",
    "sub:a sub:b plain 2",
    "sub:b subtle plain 0",
    "plan sub:b jump 2",
  ]);
});

test("a folded subgraph is one node, with the sum of the edges into it and none of its own", () => {
  expect(fold(view, ["sub"]).nodes).toEqual(["plan", "sub", "subtle"]);
  expect(lines(["sub"])).toEqual(["plan sub plain 4", "sub subtle plain 0"]);
});
