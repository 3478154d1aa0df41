import type { RunnableConfig } from "@langchain/core/runnables";
import type { Graph } from "@langchain/core/runnables/graph";
import type { BaseCheckpointSaver } from "@langchain/langgraph";

/** The channels that hold a graph's input, and the `Send`s of its next step. */
export const INPUT = "__start__";
export const SENDS = "__pregel_tasks";

export interface Channel {
  lc_graph_name: string;
  fromCheckpoint(value: unknown): Channel;
  update(values: unknown[]): boolean;
  isAvailable(): boolean;
  get(): unknown;
  checkpoint(): unknown;
}

/** Runs after a node, and writes its update, an edge or a router's choice. */
export interface Writer {
  func(input: unknown, config: RunnableConfig): Promise<unknown>;
}

/** What we use of a compiled graph. By shape, since it may come from the user's own copy of LangGraph. */
export interface Pregel {
  name?: string;
  nodes: Record<string, { writers: Writer[]; triggers: string[] }>;
  channels: Record<string, Channel>;
  config?: RunnableConfig;
  store?: unknown;
  checkpointer?: BaseCheckpointSaver | boolean;
  streamChannelsList: string[];
  builder?: { _schemaRuntimeDefinition?: unknown; branches?: Record<string, object> };
  invoke(input: unknown, config: RunnableConfig & { durability: "sync" }): Promise<unknown>;
  withConfig(config: RunnableConfig): Pregel;
  getSubgraphs(namespace?: string, recurse?: boolean): Iterable<[name: string, graph: Pregel]>;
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
export function isControlFlow(thrown: unknown): boolean {
  return (thrown as { is_bubble_up?: unknown } | undefined)?.is_bubble_up === true;
}

export function isUntracked(channel: Channel | undefined): boolean {
  return channel?.lc_graph_name === "UntrackedValue";
}
