import { expect, test } from "vitest";
import { layOut } from "./layout.ts";

const SIZE = { width: 100, height: 26 };

test("a back edge and a node's own loop go round every node, and stay in bounds", () => {
  const hops = ["start a", "a constructor", "constructor c", "c a", "c c", "c end"].map((hop) =>
    hop.split(" "),
  );
  const {
    boxes: nodes,
    routes,
    bounds,
  } = layOut({
    nodes: [...new Set(hops.flat())].map((id) => ({ id, ...SIZE })),
    edges: hops.map(([source, target]) => ({ source, target })),
    roomy: false,
  });
  const inside = (x: number, y: number, box: typeof bounds, margin: number) =>
    x > box.x + margin &&
    x < box.x + box.width - margin &&
    y > box.y + margin &&
    y < box.y + box.height - margin;
  for (const points of routes) {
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

test("a group's box holds its nodes and no other", () => {
  const { boxes } = layOut({
    nodes: [
      { id: "sub", group: true, ...SIZE },
      { id: "inner", parent: "sub", ...SIZE },
      { id: "outer", ...SIZE },
    ],
    edges: [{ source: "inner", target: "outer" }],
    roomy: true,
  });
  const [group, ...others] = boxes;
  expect(others.map(({ y }) => y > group.y && y < group.y + group.height)).toEqual([true, false]);
});

test("nodes with no edge fill a block, and not one long row", () => {
  const nodes = Array.from({ length: 24 }, (_, n) => ({ id: `task ${n}`, ...SIZE }));
  const { boxes, routes } = layOut({ nodes, edges: [], roomy: false });
  expect(routes).toEqual([]);
  expect([new Set(boxes.map(({ x }) => x)).size, new Set(boxes.map(({ y }) => y)).size]).toEqual([3, 8]);
  expect(boxes.toSorted((a, b) => a.y - b.y || a.x - b.x)).toEqual(boxes);
});
