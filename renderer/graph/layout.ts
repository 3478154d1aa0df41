import { Graph, layout } from "@dagrejs/dagre";
import type { GraphDrawing, GraphView } from "../../engine/host/protocol.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  nodes: (Box & GraphDrawing["nodes"][number])[];
  edges: (GraphDrawing["edges"][number] & { points: Point[] })[];
  bounds: Box;
}

const LOOP_REACH = 22;

export function isTerminal(id: string): boolean {
  return /(^|:)__(start|end)__$/.test(id);
}

/** The drawing, and the jumps that were taken although it does not have them. */
export function withJumps({ drawing, taken }: Pick<GraphView, "drawing" | "taken">): GraphDrawing {
  const drawn = new Set(drawing.nodes.map(({ id }) => id));
  const jumps = taken
    .filter(({ source, target }) => drawn.has(source) && drawn.has(target))
    .filter((jump) => !drawing.edges.some((edge) => sameEnds(edge, jump)))
    .map(({ source, target }) => ({ source, target, conditional: true }));
  return { ...drawing, edges: [...drawing.edges, ...jumps] };
}

export function sameEnds(a: Record<"source" | "target", string>, b: typeof a): boolean {
  return a.source === b.source && a.target === b.target;
}

/** Top to bottom. Every edge, a loop's back edge included, gets a route that goes round the nodes. */
export function layOut(drawing: GraphDrawing): Layout {
  const graph = new Graph().setGraph({ ranksep: 17, nodesep: 30, edgesep: 22 });
  const longest = Math.max(8, ...drawing.nodes.map(({ id }) => (isTerminal(id) ? 0 : id.length)));
  const width = 60 + 6.4 * Math.min(longest, 30);
  // Numbers for names, which graphlib would mix up with the properties of an object.
  const number = (id: string): string => String(drawing.nodes.findIndex((node) => node.id === id));
  for (const { id } of drawing.nodes) {
    graph.setNode(number(id), isTerminal(id) ? { width: 44, height: 16 } : { width, height: 26 });
  }
  for (const { source, target } of drawing.edges) {
    if (source !== target) graph.setEdge(number(source), number(target), {});
  }
  layout(graph);

  const box = (id: string): Box => {
    const centred = graph.node(number(id)) as Box;
    const { width, height } = centred;
    return { x: centred.x - width / 2, y: centred.y - height / 2, width, height };
  };
  const nodes = drawing.nodes.map((node) => ({ ...node, ...box(node.id) }));
  const edges = drawing.edges.map((edge) => {
    if (edge.source === edge.target) return { ...edge, points: selfLoop(box(edge.source)) };
    return {
      ...edge,
      points: (graph.edge(number(edge.source), number(edge.target)) as { points: Point[] }).points,
    };
  });
  const corners = nodes.flatMap((node) => [node, { x: node.x + node.width, y: node.y + node.height }]);
  return { nodes, edges, bounds: around([...corners, ...edges.flatMap((edge) => edge.points)]) };
}

/** An SVG path through the ends of a route, rounded at each bend. */
export function routePath(points: Point[]): string {
  return points
    .map(({ x, y }, position) => {
      const next = points[position + 1];
      if (position === 0) return `M${x},${y}`;
      if (!next) return `L${x},${y}`;
      return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
    })
    .join("");
}

function selfLoop({ x, y, width, height }: Box): Point[] {
  const right = x + width;
  return [
    { x: right, y: y + 5 },
    { x: right + LOOP_REACH, y },
    { x: right + LOOP_REACH, y: y + height },
    { x: right, y: y + height - 5 },
  ];
}

function around(points: Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}
