import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** What there is to place. A `group` is a box around the nodes that name it as their parent. */
export interface Outline {
  nodes: { id: string; width: number; height: number; parent?: string | undefined; group?: boolean }[];
  edges: { source: string; target: string }[];
  /** Leaves room for labels on the edges. */
  roomy: boolean;
}

/** In the order of the outline. */
export interface Layout {
  boxes: Box[];
  routes: Point[][];
  bounds: Box;
}

const LOOP_REACH = 22;
/** Nodes are wide and low, so this many rows for each column make about a square. */
const ROWS_PER_COLUMN = 4;
/** For a breakpoint's dot, beside its node. */
const GUTTER = 10;

/** Top to bottom. Every edge, a loop's back edge included, gets a route that goes round the nodes. */
export function layOut({ nodes, edges, roomy }: Outline): Layout {
  const compound = nodes.some(({ group }) => group);
  const graph = new Graph({ compound }).setGraph({
    ranksep: roomy || compound ? 38 : 17,
    nodesep: 44,
    edgesep: 24,
  });
  // Numbers for names, which graphlib would mix up with the properties of an object.
  const numbers = new Map(nodes.map(({ id }, position) => [id, String(position)]));
  const number = (id: string): string => numbers.get(id) ?? "";
  for (const { id, width, height, group } of nodes) graph.setNode(number(id), group ? {} : { width, height });
  for (const { id, parent } of nodes) if (parent !== undefined) graph.setParent(number(id), number(parent));
  for (const { source, target } of edges) {
    if (source !== target) graph.setEdge(number(source), number(target), {});
  }
  // Nodes with no edge would all lie in one row. Edges that are never drawn stack them in columns.
  const joined = new Set(edges.flatMap(({ source, target }) => [source, target]));
  const loose = nodes.filter(({ id, parent, group }) => !joined.has(id) && parent === undefined && !group);
  const columns = Math.ceil(Math.sqrt(loose.length / ROWS_PER_COLUMN));
  loose.forEach(({ id }, position) => {
    const above = loose[position - columns];
    if (above) graph.setEdge(number(above.id), number(id), {});
  });
  layout(graph);

  const box = (id: string): Box => {
    const { x, y, width, height } = graph.node(number(id)) as Box;
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const boxes = nodes.map(({ id }) => box(id));
  const routes = edges.map(({ source, target }) =>
    source === target
      ? selfLoop(box(source))
      : (graph.edge(number(source), number(target)) as { points: Point[] }).points,
  );
  const corners = boxes.flatMap(({ x, y, width, height }) => [
    { x: x - GUTTER, y },
    { x: x + width + GUTTER, y: y + height },
  ]);
  return { boxes, routes, bounds: around([...corners, ...routes.flat()]) };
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
