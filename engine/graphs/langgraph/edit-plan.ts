// An edit is never shown as applied where it is not. It takes effect, or is refused, or has a note that says what
// it came too late for.
import type { Checkpoint } from "@langchain/langgraph";
import { chooser, earlierEdit, routeWarning } from "../../store/journal/routes.ts";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { EditRefused } from "../driver.ts";
import type { SavedCheckpoint, Write } from "./saved-checkpoint.ts";
import type { GraphThread } from "./graph-thread.ts";
import { reissue, type SendEdit } from "./pending-sends.ts";
import { SENDS, type SendLike } from "./pregel.ts";
import { nodeOf, routesOf, type Source } from "./step-sources.ts";
import type { Fields } from "../../values/state-updates.ts";

export interface EditSite {
  thread: GraphThread;
  /** The step that is about to start, its checkpoint, and the tasks that led there. */
  step: number;
  saved: SavedCheckpoint;
  sources: Source[];
  /** Runs a source's routers on a state. */
  ask(source: Source, state: Fields): Promise<Write[]>;
}

export interface EditPlan {
  /** The step's `Send`s, if they change. */
  sends: SendLike[] | undefined;
  notes: string[];
}

export async function planEdit(site: EditSite, values: Fields): Promise<EditPlan> {
  const { step } = site;
  const keys = Object.keys(values);
  const progress = progressNotes(site, keys);
  const { sends, notes } = await planSends(site, values);
  if (sends && (progress.length > 0 || isAnswered(site)))
    throw new EditRefused(
      `This edit changes the Sends of step ${step}, and some of them have begun. ${atStart(step)}`,
    );
  const standing = routesOf(site.sources).flatMap((route) =>
    route.sends ? [] : (routeWarning(route, keys) ?? []),
  );
  return { sends, notes: [...new Set([...notes, ...standing, ...progress])] };
}

/** Each edit starts from the `Send`s as they were first made, and takes in the edits before it. */
async function planSends(site: EditSite, values: Fields): Promise<EditPlan> {
  const { thread, saved, sources, step } = site;
  const senders = sources.filter(({ sends }) => sends.length > 0);
  if (senders.length === 0) return { sends: undefined, notes: [] };
  const read = (value: Encoded): unknown => decode(value, { dir: thread.dir });
  const first = saved.unedited?.[SENDS] ?? thread.saver.valueAt(saved, SENDS) ?? [];
  const queue = read(first) as SendLike[];
  const edit = sendEdit(site, values);
  const plan = { sends: [] as SendLike[], notes: [] as string[] };
  let changed = saved.unedited?.[SENDS] !== undefined;
  for (const source of senders) {
    // An older LangGraph gives no path, without which the order of the senders is unknown.
    const made = source.path ? queue.splice(0, source.sends.length) : (source.sends.map(read) as SendLike[]);
    const { sends = made, notes = [] } = source.route ? await reissue(source, source.route, made, edit) : {};
    plan.sends = plan.sends.concat(sends);
    plan.notes.push(...notes);
    changed ||= sends !== made;
  }
  const route = senders[0]?.route;
  if (route && plan.sends.length === 0 && !hasTriggers(site)) {
    const reason = `${chooser(route)} makes no Sends from the edited state, so there would be no step ${step}.`;
    throw new EditRefused(`${reason} ${earlierEdit(route)}`);
  }
  return { sends: changed ? plan.sends : undefined, notes: plan.notes };
}

function sendEdit(site: EditSite, values: Fields): SendEdit {
  const { thread, saved, sources } = site;
  const { channels, saver, untracked, untrackedKeys, dir } = thread;
  const parent = saver.parentOf(saved) ?? saved;
  const state = channels.stateAt(saved);
  const { [SENDS]: _sends, ...unedited } = saved.unedited ?? {};
  const keys = [...Object.keys(unedited), ...Object.keys(values)];
  const pick = (from: Fields): Fields => Object.fromEntries(keys.map((key) => [key, from[key]]));
  const writers = new Map<string, Set<Source>>();
  for (const source of sources) {
    for (const [, key] of source.writes) writers.set(key, (writers.get(key) ?? new Set()).add(source));
  }
  const isShared = (source: Source, key: string): boolean =>
    (writers.get(key)?.size ?? 0) > Number(writers.get(key)?.has(source) ?? false);
  return {
    before: pick(channels.read({ ...state, ...unedited })),
    after: pick({ ...channels.read(state), ...values }),
    untracked: untrackedKeys,
    dir,
    isShared,
    ask(source, edits) {
      const seen = { ...channels.read(state), ...untracked.valuesIn(""), ...edits };
      // A router sees its own node's writes, and not those of the nodes beside it.
      const shared = channels.keys.filter((key) => isShared(source, key));
      const own = shared.length === 0 ? {} : channels.read(channels.stateAt(parent), source.writes);
      for (const key of shared) seen[key] = own[key];
      return site.ask(source, seen);
    },
  };
}

/** After a resume, or in a fork at a task, a part of the step may have run on the old state. */
function progressNotes({ thread: { saver, graph }, saved, step }: EditSite, keys: string[]): string[] {
  const ended = saver.writesAt(saved).filter(({ writes }) => writes.some(([index]) => index >= 0));
  const nodes = new Set(ended.map((task) => nodeOf(task, saver.valueAt(saved, SENDS)).node));
  const subgraphs = [...graph.getSubgraphs()].map(([name]) => name);
  for (const inner of saver.subgraphsAt(saved)) {
    const [node = "", task] = inner.ns.split("|")[0]?.split(":") ?? [];
    if (ended.some((one) => one.task === task)) continue;
    nodes.add(node);
    const readsState = subgraphs.includes(node) && saver.valueAt(saved, `branch:to:${node}`) !== undefined;
    const copied = keys.find((key) => key in (inner.frame as unknown as Checkpoint).channel_versions);
    if (readsState && copied !== undefined)
      throw new EditRefused(
        `The subgraph ${node} is under way with its own copy of ${copied}, which this edit would not reach. ${atStart(step)}`,
      );
  }
  if (nodes.size === 0) return [];
  return [
    `In step ${step}, ${[...nodes].join(", ")} had already read the state, and what came of that is kept. ${atStart(step)}`,
  ];
}

/** Whether a node is due by an edge. */
function hasTriggers({ thread: { saver, graph }, saved }: EditSite): boolean {
  return Object.values(graph.nodes).some(({ triggers }) =>
    triggers.some((name) => {
      const value = saver.valueAt(saved, name);
      return value !== undefined && graph.channels[name]?.fromCheckpoint(decode(value)).isAvailable();
    }),
  );
}

/** An answer is kept by the place of its `Send`, and would go to another's question. */
function isAnswered({ thread, saved }: EditSite): boolean {
  return thread.saver
    .writesAt(saved)
    .some(({ writes }) => writes.some(([, channel]) => channel === "__resume__"));
}

function atStart(step: number): string {
  return `Fork at step ${step} to edit the state before all of it.`;
}
