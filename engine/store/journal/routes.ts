// What a step's record says for the sake of edits, and what the user is told of it before and after making one.

/** A choice of what a step runs, which was made at the end of the step before. */
export interface Route {
  /** The node after which it was made, and that node's step; null for the graph's start. */
  node: string;
  step: number | null;
  /** A conditional edge, or a `Command` that the node returned. */
  by: "router" | "command";
  /** Whether it made `Send`s, which carry their own input. Absent when that is not known. */
  sends?: boolean | undefined;
  /** The keys that the router read, and those with no value that it may have. Absent when that is not known. */
  read?: string[] | undefined;
  unset?: string[] | undefined;
}

/** None of these is in format 1. */
export interface StepContext {
  routes?: Route[] | undefined;
  /** The keys of the state that are never recorded. */
  untracked?: string[] | undefined;
  /** What the user must know of the state that the step starts from, such as what an edit did not reach. */
  notes?: string[] | undefined;
}

/** One for each node, however many times it ran. */
export function mergeRoutes<R extends Omit<Route, "step">>(all: R[]): R[] {
  const routes = new Map<string, R>();
  for (const route of all) {
    const key = `${route.by} ${route.sends} ${route.node}`;
    const { read = [], unset = [] } = routes.get(key) ?? {};
    const union = (earlier: string[], own?: string[]): string[] | undefined =>
      own && [...new Set([...earlier, ...own])];
    routes.set(key, { ...route, read: union(read, route.read), unset: union(unset, route.unset) });
  }
  return [...routes.values()];
}

/** Those of these keys on which the choice may have depended. */
export function keysBehind({ read, unset = [] }: Route, keys: string[]): string[] {
  return read ? keys.filter((key) => read.includes(key) || unset.includes(key)) : keys;
}

export function chooser({ node, by }: Route): string {
  if (by === "command") return `The node ${node}`;
  return node === "__start__" ? "The router at the graph's start" : `The router after ${node}`;
}

/** Where an edit would come in time for the choice. */
export function earlierEdit({ node, step }: Route): string {
  if (step === null) return "Only another input to the graph changes that.";
  return `To change that, fork at step ${step}, before ${node} runs, and edit what it reads.`;
}

/** Nothing if the choice cannot have depended on these keys. */
export function routeWarning(route: Route, edited: string[]): string | undefined {
  const keys = keysBehind(route, edited);
  if (keys.length === 0) return undefined;
  const certain = keys.every((key) => route.read?.includes(key));
  const past = `${chooser(route)} ${certain ? "has" : "may have"} already read ${keys.join(", ")}`;
  if (route.sends === undefined)
    return `${past}. Its choice of nodes stands, and only its Sends are made again. ${earlierEdit(route)}`;
  if (!route.sends)
    return `${past}, and its choice stands: the edit does not change which nodes run next. ${earlierEdit(route)}`;
  if (route.by === "router")
    return `${past}. It is asked again, and its Sends are made from the edited state.`;
  return `${past}, and has made its Sends: the edit reaches only a plain copy in them, and is refused if they are clearly made from it. ${earlierEdit(route)}`;
}
