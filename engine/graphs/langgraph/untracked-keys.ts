// Keeps a graph's untracked keys out of the values that are recorded around it: its input and output, and a block's.
import { isFields } from "../../values/state-updates.ts";
import { isUntracked, type Pregel } from "./pregel.ts";

const keysOfGraphs = new WeakMap<Pregel, string[]>();

export function untrackedKeys(graph: Pregel): string[] {
  return Object.keys(graph.channels).filter((key) => isUntracked(graph.channels[key]));
}

/** Also those of the subgraphs that are its nodes. */
export function nestedUntrackedKeys(graph: Pregel): string[] {
  let keys = keysOfGraphs.get(graph);
  if (!keys) {
    const subgraphs = [...graph.getSubgraphs(undefined, true)].map(([, subgraph]) => subgraph);
    // A remote graph has no channels.
    keys = [graph, ...subgraphs.filter(({ channels }) => channels)].flatMap(untrackedKeys);
    keysOfGraphs.set(graph, keys);
  }
  return keys;
}

/** The campaign can still read these keys of a graph's output, while the codec passes over them. */
export function conceal(output: unknown, keys: string[]): unknown {
  if (!isFields(output)) return output;
  for (const key of keys)
    if (Object.hasOwn(output, key)) Object.defineProperty(output, key, { enumerable: false });
  return output;
}

/** For one cycle's output that is the next one's input. */
export function reveal(input: unknown, keys: string[]): unknown {
  if (!isFields(input)) return input;
  const present = keys.filter((key) => Object.hasOwn(input, key));
  return present.length === 0
    ? input
    : { ...input, ...Object.fromEntries(present.map((key) => [key, input[key]])) };
}
