import type { GraphDrawing } from "../../store/journal/records.ts";
import { digest } from "../../values/hash.ts";
import type { Edge } from "../driver.ts";
import { edgesOf } from "../edges.ts";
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

/** A node's writes name the nodes that it sets off. */
export function edgesTaken(drawing: GraphDrawing, run: NodeRun, writes: Write[]): Edge[] {
  if (writes.some(([channel]) => /^__(error|interrupt)__$/.test(channel))) return [];
  if (writes.every(([channel]) => channel === "__resume__")) return [];
  const targets = writes.flatMap(([channel, value]) => {
    if (channel === SENDS) return (value as { node: string }).node;
    return /^(?:branch:to|join:[^:]*):(.+)$/.exec(channel)?.[1] ?? [];
  });
  return edgesOf(drawing, { node: run.node, parent: run.parent?.node, lastInside: run.lastInside, targets });
}
