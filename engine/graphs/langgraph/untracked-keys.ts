// Keeps a graph's untracked keys out of the values that are recorded around it: its input and output, and a block's.
import { isUntracked, type Pregel } from "./pregel.ts";

export type Fields = Record<string, unknown>;

/** The key of a config's metadata that names them for callbacks, which cannot reach the graph. */
export const UNTRACKED_METADATA = "flowscope_untracked";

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

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A copy of a state, an update, a `Command` or a `Send`, or of a list of those, without these keys. */
export function without<T>(value: T, keys: string[]): T {
  if (keys.length === 0 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => without(item, keys)) as T;
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key))) as T;
  const { lg_name: kind, update, goto, args } = value as Fields;
  if (kind === "Send") return changed(value, { args: without(args, keys) });
  if (kind !== "Command") return value;
  return changed(value, { update: update && without(updateIn(value), keys), goto: without(goto, keys) });
}

/** A copy of the same class. */
export function changed<T extends object>(value: T, fields: Fields): T {
  return Object.assign(Object.create(Object.getPrototypeOf(value) as object) as T, value, fields);
}

/** The keys that a node's return value, or a graph's input, writes. */
export function updateIn(value: unknown): Fields {
  if (Array.isArray(value)) return Object.assign({}, ...value.map(updateIn)) as Fields;
  const { lg_name: kind, update } = Object(value) as Fields;
  if (kind !== "Command") return typeof value === "object" ? { ...value } : {};
  return Array.isArray(update)
    ? Object.fromEntries(update as [string, unknown][])
    : { ...(update as Fields) };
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
