import type { RunnableConfig } from "@langchain/core/runnables";
import type { Graph } from "@langchain/core/runnables/graph";
import type { BaseCheckpointSaver } from "@langchain/langgraph";

/** What we use of a compiled graph. By shape, since it may come from the user's own copy of LangGraph. */
export interface Pregel {
  name?: string;
  nodes: Record<string, unknown>;
  checkpointer?: BaseCheckpointSaver | boolean;
  streamChannelsList: string[];
  builder?: { _schemaRuntimeDefinition?: unknown };
  invoke(input: unknown, config: RunnableConfig & { durability: "sync" }): Promise<unknown>;
  withConfig(config: RunnableConfig): Pregel;
  getGraphAsync(config: { xray: boolean }): Promise<Graph>;
}

/** Also takes what wraps a compiled graph as its `graph`, as `createAgent`'s result does. */
export function asPregel(given: unknown): Pregel {
  const { lg_is_pregel: compiled, graph, compile } = Object(given) as Record<string, unknown>;
  if (compiled === true) return given as Pregel;
  if (graph !== undefined) return asPregel(graph);
  const fix = typeof compile === "function" ? " Call .compile() on this one first." : "";
  throw new TypeError(`runGraph() needs a compiled LangGraph graph.${fix}`);
}

/** LangGraph throws to pause and to jump to a parent graph. */
export function isSteering(thrown: unknown): boolean {
  return (thrown as { is_bubble_up?: unknown } | undefined)?.is_bubble_up === true;
}
