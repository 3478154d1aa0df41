import { expect, test } from "vitest";
import { edgesOf } from "./edges.ts";

/** Where a hop from `evaluate` is shown to lead, given the plain edges that are drawn from it. */
function shown(drawn: string[], targets: string[]) {
  const drawing = {
    id: "loop",
    name: "loop",
    nodes: ["propose", "evaluate", "__end__"].map((id) => ({ id, name: id })),
    edges: drawn.map((target) => ({ source: "evaluate", target, conditional: false })),
  };
  return edgesOf(drawing, { node: "evaluate", targets }).map(({ target }) => target);
}

test("a router whose targets are not declared takes the edge to the end only when it goes nowhere else", () => {
  expect(shown(["__end__"], ["propose"])).toEqual(["propose"]);
  expect(shown(["__end__"], [])).toEqual(["__end__"]);
});

test("a plain edge to the end is taken together with those beside it", () => {
  expect(shown(["propose", "__end__"], ["propose"])).toEqual(["propose", "__end__"]);
});
