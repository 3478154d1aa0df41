// A router is the function of a conditional edge. It runs at the end of its node, so by the time that a run pauses
// before a step, the routers that lead there have read the state. This module notes what they read, and asks again.
import { inspect } from "node:util";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { Write } from "./saved-checkpoint.ts";
import { SENDS, type Pregel, type Writer } from "./pregel.ts";
import { changed, isFields, type Fields } from "../../values/state-updates.ts";

const READ = "__pregel_read";
const WRITE = "__pregel_send";

/** What the routers of one run of a node did. */
export type Routing = {
  read: string[];
  /** Keys with no value, whose reading cannot be seen. */
  unset: string[];
  /** How many of the task's `Send`s are theirs. Any other is from a `Command` of the node. */
  sends: number;
};

/** LangGraph attaches a node's routers after its other writers. */
export function routersOf({ nodes, builder }: Pregel, node: string): Writer[] {
  const count = Object.keys(builder?.branches?.[node] ?? {}).length;
  return count === 0 ? [] : (nodes[node]?.writers.slice(-count) ?? []);
}

/** Copies of the graph's nodes, whose routers report by the id of LangGraph's task. */
export function watchRouters(graph: Pregel, routingOf: (task: string) => Routing): Pregel["nodes"] {
  const watched = (router: Writer): Writer =>
    Object.assign(Object.create(router) as Writer, {
      func(input: unknown, config: RunnableConfig) {
        const given = config.configurable as Record<string, (...args: unknown[]) => unknown>;
        const routing = routingOf(config.configurable?.__pregel_task_id as string);
        const configurable = {
          ...given,
          [READ]: (...args: unknown[]) => observed(given[READ]?.(...args), graph.streamChannelsList, routing),
          [WRITE](writes: Write[]) {
            routing.sends += writes.filter(([channel]) => channel === SENDS).length;
            return given[WRITE]?.(writes);
          },
        };
        return router.func(input, { ...config, configurable });
      },
    });
  const nodes = Object.entries(graph.nodes).map(([name, node]) => {
    const routers = routersOf(graph, name);
    if (routers.length === 0) return [name, node];
    return [
      name,
      changed(node, { writers: [...node.writers.slice(0, -routers.length), ...routers.map(watched)] }),
    ];
  });
  return Object.fromEntries(nodes) as Pregel["nodes"];
}

/** What these routers would write, given this state. */
export async function askRouters(routers: Writer[], state: Fields, config: RunnableConfig): Promise<Write[]> {
  const written: Write[] = [];
  const configurable = {
    ...config.configurable,
    [READ]: () => ({ ...state }),
    [WRITE]: (writes: Write[]) => void written.push(...writes),
  };
  for (const router of routers) await router.func(state, { ...config, configurable });
  return written;
}

/** With getters, since a proxy could not be cloned, and a router may pass its state on in a `Send`. */
function observed(state: unknown, keys: string[], routing: Routing): unknown {
  routing.unset = keys.filter((key) => !isFields(state) || !Object.hasOwn(state, key));
  if (!isFields(state)) return state;
  const watched = Object.defineProperty({}, inspect.custom, { value: () => state });
  for (const key of Object.keys(state)) {
    Object.defineProperty(watched, key, {
      enumerable: true,
      configurable: true,
      get() {
        if (!routing.read.includes(key)) routing.read.push(key);
        return state[key];
      },
      set(value: unknown) {
        state[key] = value;
      },
    });
  }
  return watched;
}
