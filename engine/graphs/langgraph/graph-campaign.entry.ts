// A plain LangGraph graph as a campaign with one cycle for each turn, whose settings are the graph's input.
import { InMemoryStore } from "@langchain/langgraph";
import { Future } from "../../flow/future.ts";
import type { SettingsSchema } from "../../loading/campaign.ts";
import type { CampaignOfGraph } from "../../loading/load.ts";
import { VOLATILE_PATHS } from "../volatile-paths.ts";
import { inputSchema, type InputSchema } from "./input-schema.ts";
import type { Pregel } from "./pregel.ts";
import { runGraph } from "./run-graph.ts";

/** Nothing if the export is not a graph in any of the forms that LangGraph's own server takes. */
export const graphCampaign: CampaignOfGraph = async (name, exported) => {
  const config = { configurable: { graph_id: name } };
  const awaited = await exported;
  const made: unknown = typeof awaited === "function" ? await awaited(config) : awaited;
  const graph = compiled(made);
  if (!graph) return undefined;
  if (!graph.name || graph.name === "LangGraph") graph.name = name;
  // That server gives every graph a store, and so its graphs count on one.
  graph.store ??= new InMemoryStore();
  const schema = inputSchema(graph);
  const runTurns = async (turns: unknown[]): Promise<unknown> => {
    for (const [index, settings] of turns.entries()) {
      // An earlier turn's context may not fit today's schema. LangGraph refuses it if that turn has to run again.
      const own: Awaited<ReturnType<InputSchema["configOf"]>> = await schema
        .configOf(settings)
        .catch(() => ({ context: (settings as { context?: object }).context ?? {} }));
      const cycle = runGraph<unknown, unknown, object>(
        graph as never,
        schema.inputOf(settings),
        { ...own, configurable: { ...config.configurable, ...own.configurable } },
        { thread: "conversation" },
      );
      if (index === turns.length - 1) return cycle;
      await Future.ended(cycle);
    }
    return undefined;
  };
  return {
    name,
    compare: { ignore: VOLATILE_PATHS },
    settings: schema as unknown as SettingsSchema,
    lasting: schema.lasting,
    requiresOnce: false,
    runTurns,
    run: ({ settings }) => runTurns([settings]),
  };
};

function compiled(given: unknown): Pregel | undefined {
  const { lg_is_pregel: ready, graph, compile } = Object(given) as Record<string, unknown>;
  if (ready === true) return given as Pregel;
  if (typeof compile === "function") return compiled(compile.call(given));
  return graph === undefined ? undefined : compiled(graph);
}
