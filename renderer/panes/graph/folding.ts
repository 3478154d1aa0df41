import type { GraphDrawing, GraphView } from "../../../engine/host/protocol.ts";

export function isTerminal(id: string): boolean {
  return /(^|:)__(start|end)__$/.test(id);
}

/** The subgraphs around a node, outermost first: `a` and `a:b` for `a:b:c`. */
export function subgraphsAround(id: string): string[] {
  const parts = id.split(":");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join(":"));
}

export function breakableNodes({ nodes }: GraphDrawing): string[] {
  return [...new Set(nodes.flatMap(({ id }) => [...subgraphsAround(id), id]))].filter(
    (id) => !isTerminal(id),
  );
}

/** `conditional` is a choice that the graph declares, and a `jump` one that only a run has shown. */
export type EdgeKind = "plain" | "conditional" | "jump";

export interface FoldedEdge {
  source: string;
  target: string;
  kind: EdgeKind;
  /** How often it was taken. */
  count: number;
  /** Taken in the latest cycle. */
  current: boolean;
}

/** Every edge that is possible or was taken, with each folded subgraph as one node. */
export function fold(
  { drawing, taken }: Pick<GraphView, "drawing" | "taken">,
  folded: string[],
): { nodes: string[]; edges: FoldedEdge[] } {
  const shown = (id: string): string => subgraphsAround(id).find((around) => folded.includes(around)) ?? id;
  const nodes = new Set(drawing.nodes.map(({ id }) => shown(id)));
  const edges = new Map<string, FoldedEdge>();
  const edgeOf = (ends: Record<"source" | "target", string>, kind: EdgeKind): FoldedEdge | undefined => {
    const [source, target] = [shown(ends.source), shown(ends.target)];
    const hidden = source === target && source !== ends.source;
    if (hidden || !nodes.has(source) || !nodes.has(target)) return undefined;
    const key = JSON.stringify([source, target]);
    if (!edges.has(key)) edges.set(key, { source, target, kind, count: 0, current: false });
    return edges.get(key);
  };
  for (const edge of drawing.edges) edgeOf(edge, edge.conditional ? "conditional" : "plain");
  for (const hop of taken) {
    const edge = edgeOf(hop, "jump");
    if (edge) Object.assign(edge, { count: edge.count + hop.count, current: edge.current || hop.current });
  }
  return { nodes: [...nodes], edges: [...edges.values()] };
}
