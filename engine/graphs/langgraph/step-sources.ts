import { mergeRoutes, type Route } from "../../store/journal/routes.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { SavedCheckpoint } from "./saved-checkpoint.ts";
import type { TaskWrites } from "./pending-writes.ts";
import { SENDS, type Pregel } from "./pregel.ts";
import { routersOf } from "./routers.ts";

/** A task of the step that led to a checkpoint. */
export interface Source extends TaskWrites {
  node: string;
  /** Its place among the `Send`s of its step, if one started it. */
  index: number | undefined;
  sends: Encoded[];
  /** Absent when only plain edges follow it. */
  route: Route | undefined;
}

/** `step` is the number of the step in which they ran. */
export function sourcesOf(
  graph: Pregel,
  checkpoints: Checkpoints,
  saved: SavedCheckpoint,
  step: number | null,
): Source[] {
  const parent = checkpoints.parentOf(saved);
  if (!parent) return [];
  return checkpoints.writesAt(parent).map((task) => {
    const { node, index } = nodeOf(task, checkpoints.valueAt(parent, SENDS));
    const sends = task.writes.filter(([, channel]) => channel === SENDS).map(([, , send]) => send);
    const { read, unset, sends: routed = sends.length } = task.routing ?? {};
    const choice = { node, step, sends: sends.length > 0 };
    let route: Route | undefined;
    if (routersOf(graph, node).length > 0 && routed === sends.length)
      route = { ...choice, by: "router", read, unset };
    else if (choice.sends || chosenNodes(task.writes.map(([, ...write]) => write)).length > 0)
      route = { ...choice, by: "command" };
    return { ...task, node, index, sends, route };
  });
}

export function routesOf(sources: Source[]): Route[] {
  return mergeRoutes(sources.flatMap(({ route }) => route ?? []));
}

/** A plain edge writes null to its target's channel, and a router or a `Command` writes its node's name. */
export function chosenNodes(writes: [channel: string, value: unknown][]): string[] {
  const chosen = writes.flatMap(([channel, value]) =>
    value === null ? [] : (/^branch:to:(.+)$/.exec(channel)?.[1] ?? []),
  );
  return [...new Set(chosen)].sort();
}

/** Format 1 has a task's node only in its path, or in the `Send` that the path points to. */
export function nodeOf(
  { node, path }: TaskWrites,
  sends: Encoded | undefined,
): Pick<Source, "node" | "index"> {
  const pushed = /^~__pregel_push, (\d+)/.exec(path)?.[1];
  const index = pushed === undefined ? undefined : Number(pushed);
  const sent = (sends as { data?: { node?: string } }[] | undefined)?.[index ?? -1]?.data?.node;
  return { node: node ?? sent ?? /^~__pregel_pull, (.+)$/.exec(path)?.[1] ?? "of the step before", index };
}
