import { expect, test } from "vitest";
import { layOut, withJumps } from "./layout.ts";

function drawing(...edges: [string, string][]) {
  return {
    id: "g",
    name: "g",
    nodes: [...new Set(edges.flat())].map((id) => ({ id, name: id })),
    edges: edges.map(([source, target]) => ({ source, target, conditional: false })),
  };
}

test("a back edge and a node's own loop go round every node, and stay in bounds", () => {
  const { nodes, edges, bounds } = layOut(
    drawing(
      ["__start__", "a"],
      ["a", "constructor"],
      ["constructor", "c"],
      ["c", "a"],
      ["c", "c"],
      ["c", "__end__"],
    ),
  );
  const inside = (x: number, y: number, box: typeof bounds, margin: number) =>
    x > box.x + margin &&
    x < box.x + box.width - margin &&
    y > box.y + margin &&
    y < box.y + box.height - margin;
  for (const { points } of edges) {
    expect(points.length).toBeGreaterThan(2);
    for (const [position, to] of points.slice(1).entries()) {
      const from = points[position]!;
      for (let part = 0; part <= 1; part += 0.125) {
        const [x, y] = [from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part];
        expect(nodes.filter((node) => inside(x, y, node, 0.5))).toEqual([]);
        expect(inside(x, y, bounds, -0.5)).toBe(true);
      }
    }
  }
});

test("a jump that the drawing lacks is added once it has been taken", () => {
  const taken = [
    ["a", "b"],
    ["b", "a"],
    ["a", "elsewhere"],
  ].map(([source, target]) => ({ source, target, count: 1, current: true }));
  expect(withJumps({ drawing: drawing(["a", "b"]), taken }).edges).toEqual([
    { source: "a", target: "b", conditional: false },
    { source: "b", target: "a", conditional: true },
  ]);
});
