// A plain LangGraph graph as a campaign of one cycle, whose settings are the graph's input.
import { InMemoryStore } from "@langchain/langgraph";
import type { SettingsSchema } from "../../loading/campaign.ts";
import type { GraphCampaign } from "../../loading/load.ts";
import { VOLATILE_PATHS } from "../volatile-paths.ts";
import { inputSchema } from "./input-schema.ts";
import type { Pregel } from "./pregel.ts";
import { runGraph } from "./run-graph.ts";

/** Nothing if the export is not a graph in any of the forms that LangGraph's own server takes. */
export const graphCampaign: GraphCampaign = async (name, exported) => {
  const config = { configurable: { graph_id: name } };
  const awaited = await exported;
  const made: unknown = typeof awaited === "function" ? await awaited(config) : awaited;
  const graph = compiled(made);
  if (!graph) return undefined;
  if (!graph.name || graph.name === "LangGraph") graph.name = name;
  // That server gives every graph a store, and so its graphs count on one.
  graph.store ??= new InMemoryStore();
  const schema = inputSchema(graph);
  return {
    name,
    compare: { ignore: VOLATILE_PATHS },
    settings: schema as unknown as SettingsSchema,
    async run({ settings }) {
      const context = await schema.contextOf(settings);
      return runGraph<unknown, unknown, object>(graph as never, schema.inputOf(settings), {
        ...config,
        ...(context && { context }),
      });
    },
  };
};

function compiled(given: unknown): Pregel | undefined {
  const { lg_is_pregel: ready, graph, compile } = Object(given) as Record<string, unknown>;
  if (ready === true) return given as Pregel;
  if (typeof compile === "function") return compiled(compile.call(given));
  return graph === undefined ? undefined : compiled(graph);
}
