// What LangGraph's checkpoints say of a step that is to be edited.
import type { Checkpoint } from "@langchain/langgraph";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { changed, type Fields } from "../../values/state-updates.ts";
import type { EditFacts, EditSource, SendLike } from "../edits/edit-facts.ts";
import type { GraphThread } from "./graph-thread.ts";
import { SENDS } from "./pregel.ts";
import type { SavedCheckpoint, Write } from "./saved-checkpoint.ts";
import { chosenNodes, nodeOf, type Source } from "./step-sources.ts";

export interface EditSite {
  thread: GraphThread;
  /** The step that is about to start, its checkpoint, and the tasks that led there. */
  step: number;
  saved: SavedCheckpoint;
  sources: Source[];
  /** Runs a source's routers on a state. */
  ask(source: Source, state: Fields): Promise<Write[]>;
}

export function editFacts(site: EditSite, values: Fields): EditFacts {
  const { thread, saved, step } = site;
  const { channels, checkpoints, untrackedKeys, dir } = thread;
  const state = channels.stateAt(saved);
  const { [SENDS]: firstSends, ...unedited } = saved.unedited ?? {};
  const keys = Object.keys(values);
  const pick = (from: Fields): Fields =>
    Object.fromEntries([...Object.keys(unedited), ...keys].map((key) => [key, from[key]]));
  return {
    step,
    keys,
    before: pick(channels.read({ ...state, ...unedited })),
    after: pick({ ...channels.read(state), ...values }),
    sources: editSources(site, firstSends ?? checkpoints.valueAt(saved, SENDS) ?? []),
    untracked: untrackedKeys,
    dir,
    sendsEdited: firstSends !== undefined,
    hasTriggers: hasTriggers(site),
    answered: checkpoints
      .writesAt(saved)
      .some(({ writes }) => writes.some(([, channel]) => channel === "__resume__")),
    ...progress(site, keys),
    withField: (send, key, value) => changed(send, { args: { ...(send.args as Fields), [key]: value } }),
  };
}

function editSources(site: EditSite, firstSends: Encoded): EditSource[] {
  const { thread, saved, sources } = site;
  const { channels, checkpoints, untracked, dir } = thread;
  const read = (value: Encoded): unknown => decode(value, { dir });
  const queue = read(firstSends) as SendLike[];
  const writers = new Map<string, Set<Source>>();
  for (const source of sources) {
    for (const [, key] of source.writes) writers.set(key, (writers.get(key) ?? new Set()).add(source));
  }
  return sources.map((source) => {
    const isShared = (key: string): boolean =>
      (writers.get(key)?.size ?? 0) > Number(writers.get(key)?.has(source) ?? false);
    return {
      route: source.route,
      // An older LangGraph gives no path, without which the order of the senders is unknown.
      sends: source.path ? queue.splice(0, source.sends.length) : (source.sends.map(read) as SendLike[]),
      chosen: chosenNodes(source.writes.map(([, ...write]) => write)),
      routersKnown: source.routing !== undefined,
      isShared,
      async ask(edits) {
        const seen = { ...channels.read(channels.stateAt(saved)), ...untracked.valuesIn(""), ...edits };
        // A router sees its own node's writes, and not those of the nodes beside it.
        const shared = channels.keys.filter(isShared);
        const parent = checkpoints.parentOf(saved) ?? saved;
        const own = shared.length === 0 ? {} : channels.read(channels.stateAt(parent), source.writes);
        for (const key of shared) seen[key] = own[key];
        const writes = await site.ask(source, seen);
        const sends = writes.filter(([channel]) => channel === SENDS).map(([, send]) => send as SendLike);
        return { sends, chosen: chosenNodes(writes) };
      },
    };
  });
}

function progress(
  { thread: { checkpoints, graph }, saved }: EditSite,
  keys: string[],
): Pick<EditFacts, "begun" | "subgraphCopy"> {
  const ended = checkpoints.writesAt(saved).filter(({ writes }) => writes.some(([index]) => index >= 0));
  const nodes = new Set(ended.map((task) => nodeOf(task, checkpoints.valueAt(saved, SENDS)).node));
  const subgraphs = [...graph.getSubgraphs()].map(([name]) => name);
  for (const inner of checkpoints.subgraphsAt(saved)) {
    const [node = "", task] = inner.ns.split("|")[0]?.split(":") ?? [];
    if (ended.some((one) => one.task === task)) continue;
    nodes.add(node);
    const readsState =
      subgraphs.includes(node) && checkpoints.valueAt(saved, `branch:to:${node}`) !== undefined;
    const key = keys.find((one) => one in (inner.frame as unknown as Checkpoint).channel_versions);
    if (readsState && key !== undefined) return { begun: [...nodes], subgraphCopy: { node, key } };
  }
  return { begun: [...nodes] };
}

function hasTriggers({ thread: { checkpoints, graph }, saved }: EditSite): boolean {
  return Object.values(graph.nodes).some(({ triggers }) =>
    triggers.some((name) => {
      const value = checkpoints.valueAt(saved, name);
      return value !== undefined && graph.channels[name]?.fromCheckpoint(decode(value)).isAvailable();
    }),
  );
}
