import type { GraphDrawing } from "../../store/journal/records.ts";
import { digest } from "../../values/hash.ts";
import type { Edge } from "../driver.ts";
import type { Write } from "./saved-checkpoint.ts";
import type { NodeRun } from "./node-watcher.ts";
import { SENDS, type Pregel } from "./pregel.ts";

const drawings = new WeakMap<object, Promise<GraphDrawing>>();

export function drawingOf(graph: Pregel): Promise<GraphDrawing> {
  const drawing = drawings.get(graph) ?? draw(graph);
  drawings.set(graph, drawing);
  return drawing;
}

async function draw(graph: Pregel): Promise<GraphDrawing> {
  // LangGraph cannot draw every graph that it can run, such as one with a node that only a Command reaches.
  const drawn = await graph.getGraphAsync({ xray: true }).catch(() => undefined);
  const ids = drawn ? Object.keys(drawn.nodes) : Object.keys(graph.nodes);
  const content = {
    name: nameOf(graph),
    nodes: ids.map((id) => ({ id, name: id.slice(id.lastIndexOf(":") + 1) })),
    edges: (drawn?.edges ?? []).map(({ source, target, conditional }) => ({
      source,
      target,
      conditional: Boolean(conditional),
    })),
  };
  return { id: digest(JSON.stringify(content)), ...content };
}

export function nameOf(graph: Pregel): string {
  return graph.name ?? "LangGraph";
}

/** A node's writes name the nodes that it sets off. None at all means the end. */
export function edgesTaken(drawing: GraphDrawing, run: NodeRun, writes: Write[]): Edge[] {
  if (writes.some(([channel]) => /^__(error|interrupt)__$/.test(channel))) return [];
  if (writes.every(([channel]) => channel === "__resume__")) return [];
  const prefix = run.parent ? `${run.parent.node}:` : "";
  const targets = writes.flatMap(([channel, value]) => {
    if (channel === SENDS) return (value as { node: string }).node;
    return /^(?:branch:to|join:[^:]*):(.+)$/.exec(channel)?.[1] ?? [];
  });
  const ends = drawing.edges.some(
    ({ source, target, conditional }) => source === run.node && target === `${prefix}__end__` && !conditional,
  );
  if (targets.length === 0 || ends) targets.push("__end__");
  return targets.flatMap((target) => drawnEdge(drawing, run.node, prefix + target, run.lastInside) ?? []);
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
