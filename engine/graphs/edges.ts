import type { GraphDrawing } from "../store/journal/records.ts";
import type { Edge } from "./driver.ts";

/** A node that has ended, and the nodes of its own graph that it sets off. None at all means the end. */
export interface Hop {
  /** Ids in the drawing: its own, that of the subgraph around it, and that of its own latest inner node. */
  node: string;
  parent?: string | undefined;
  lastInside?: string | undefined;
  targets: string[];
}

export function edgesOf(drawing: GraphDrawing, { node, parent, lastInside, targets }: Hop): Edge[] {
  const prefix = parent === undefined ? "" : `${parent}:`;
  const leaving = drawing.edges.filter(({ source }) => source === node);
  // Python's LangGraph draws a lone edge to the end from any node whose targets it cannot foresee.
  const ends =
    leaving.length > 1 &&
    leaving.some(({ target, conditional }) => target === `${prefix}__end__` && !conditional);
  const all = targets.length === 0 || ends ? [...targets, "__end__"] : targets;
  return all.flatMap((target) => drawnEdge(drawing, node, prefix + target, lastInside) ?? []);
}

/** Turns a hop between two nodes of one graph into an edge of the drawing, where subgraphs are opened out. */
function drawnEdge(
  { nodes, edges }: GraphDrawing,
  source: string,
  target: string,
  lastInside: string | undefined,
): Edge | undefined {
  const within = (id: string, node: string): boolean => id === node || id.startsWith(`${node}:`);
  const matches = edges.filter((edge) => within(edge.source, source) && within(edge.target, target));
  const match = matches.find((edge) => edge.source === lastInside) ?? matches[0];
  if (match) return { source: match.source, target: match.target };
  const ids = nodes.map(({ id }) => id);
  const from = ids.find((id) => id === lastInside) ?? ids.findLast((id) => within(id, source));
  const to = ids.find((id) => within(id, target));
  return from === undefined || to === undefined ? undefined : { source: from, target: to };
}
