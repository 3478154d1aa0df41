import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  emptyCheckpoint,
  type Checkpoint,
  type CheckpointMetadata,
  type CheckpointTuple,
} from "@langchain/langgraph";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import { UNDEFINED, type Encoded } from "../../values/encoded.ts";
import { NamedSeries } from "../../values/series.ts";
import type { GraphState, ThreadValues } from "../driver.ts";
import { PendingWrites, writeIndex, type SavedWrite, type TaskWrites } from "./pending-writes.ts";
import { INPUT, SENDS } from "./pregel.ts";
import {
  addressOf,
  configOf,
  versionsOf,
  type SavedCheckpoint,
  type SavedWrites,
  type Versions,
  type Write,
} from "./saved-checkpoint.ts";
import type { Untracked } from "./untracked.ts";
import "../../values/langchain-types.ts";

type ListOptions = Parameters<BaseCheckpointSaver["list"]>[1];

export interface SaverEvents {
  /** What to record of a task beside its writes. */
  about?(task: string): Pick<TaskWrites, "node" | "routing">;
  checkpoint?(saved: SavedCheckpoint): void;
  writes?(saved: SavedWrites, writes: Write[]): void;
}

interface Namespace {
  checkpoints: Map<string, SavedCheckpoint>;
  latest: string;
  /** What an earlier cycle has left. A channel has that value until it has a version. */
  initial: GraphState;
  /** By channel and version. */
  values: Map<string, Encoded>;
  /** By checkpoint. */
  writes: Map<string, PendingWrites>;
}

/** Keeps checkpoints exactly, in our codec, and tells of each so that the journal can give them back. */
export class Checkpointer extends BaseCheckpointSaver {
  readonly #threads = new Map<string, Map<string, Namespace>>();
  /** By channel, across subgraphs, which often go on with their parent's values. */
  readonly #values = new NamedSeries();
  /** A node's write to a channel with no reducer is the whole value. */
  readonly #written = new NamedSeries();
  readonly #dir: string | undefined;
  readonly #events: SaverEvents;
  readonly untracked: Untracked | undefined;

  constructor(dir?: string, untracked?: Untracked, events: SaverEvents = {}) {
    super();
    this.#dir = dir;
    this.untracked = untracked;
    this.#events = events;
  }

  async getTuple({ configurable = {} }: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const space = this.#threads
      .get(configurable.thread_id as string)
      ?.get((configurable.checkpoint_ns as string) ?? "");
    const saved = space?.checkpoints.get((configurable.checkpoint_id as string) || space.latest);
    if (!saved) return space?.latest === "" ? this.#firstTuple(configurable, space.initial) : undefined;
    const tuple = this.#tuple(saved);
    if (!this.untracked || saved.id !== space?.latest) return tuple;
    return this.untracked.supply(saved, this.writesAt(saved), tuple);
  }

  async *list(
    { configurable = {} }: RunnableConfig,
    options: ListOptions = {},
  ): AsyncGenerator<CheckpointTuple> {
    const { filter = {}, before } = options;
    const wanted = (asked: unknown, actual: string): boolean => asked === undefined || asked === actual;
    const beforeId = before?.configurable?.checkpoint_id as string | undefined;
    const found = [...this.#threads.values()]
      .flatMap((spaces) => [...spaces.values()].flatMap((space) => [...space.checkpoints.values()]))
      .filter(
        ({ thread, ns }) => wanted(configurable.thread_id, thread) && wanted(configurable.checkpoint_ns, ns),
      )
      .filter(({ id }) => wanted(configurable.checkpoint_id, id) && (beforeId === undefined || id < beforeId))
      .sort((a, b) => (a.id < b.id ? 1 : -1));
    let left = options.limit ?? Infinity;
    for (const saved of found) {
      const metadata = decode(saved.metadata) as Record<string, unknown>;
      if (!Object.entries(filter).every(([key, value]) => metadata[key] === value)) continue;
      if (left-- <= 0) return;
      yield this.#tuple(saved);
    }
  }

  async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    versions: Versions,
  ): Promise<RunnableConfig> {
    const { thread, ns, id: parent = null } = addressOf(config);
    const { channel_values: whole, ...frame } = checkpoint;
    const { values = whole, ...withheld } =
      this.untracked?.withhold(ns, checkpoint, versions, metadata.step) ?? {};
    const changed = Object.entries(versions).flatMap(([channel, version]): SavedCheckpoint["changed"] =>
      Object.hasOwn(values, channel) ? [[channel, version, this.#encode(channel, values[channel])]] : [],
    );
    const saved = {
      thread,
      ns,
      id: checkpoint.id,
      parent,
      frame: encode(frame),
      metadata: encode(metadata, { lenient: true }),
      changed,
      ...withheld,
    };
    this.restoreCheckpoint(saved);
    this.#events.checkpoint?.(saved);
    return configOf(saved, saved.id);
  }

  async putWrites(config: RunnableConfig, writes: Write[], task: string, path = ""): Promise<void> {
    const { thread, ns, id } = addressOf(config);
    if (id === undefined) throw new TypeError("Writes need a checkpoint_id.");
    const encoded = writes.map(([channel, value], position): SavedWrite => [
      writeIndex(channel, position),
      channel,
      this.#encode(channel, value, this.#written),
    ]);
    const untracked = this.untracked?.wrote(ns, task, writes) ?? [];
    // After the encoding, which reads the state that a router has passed on whole in a `Send`.
    const about = { ...this.#events.about?.(task), ...(untracked.length > 0 && { untracked }) };
    const saved = { thread, ns, id, task, path, ...about, writes: encoded };
    this.restoreWrites(saved);
    this.#events.writes?.(saved, writes);
  }

  async deleteThread(thread: string): Promise<void> {
    this.#threads.delete(thread);
  }

  startFrom(thread: string, values: ThreadValues): void {
    for (const [ns, initial] of Object.entries(values)) this.#space({ thread, ns }).initial = initial;
  }

  /** Those of the top-level graph, and of each subgraph that remembers: its namespace has no task's id. */
  lastingValues(thread: string): ThreadValues {
    const spaces = [...(this.#threads.get(thread) ?? [])].filter(([ns]) => !ns.includes(":"));
    return Object.fromEntries(
      spaces.map(([ns, { checkpoints, latest, initial }]) => {
        const saved = checkpoints.get(latest);
        return [ns, saved ? this.#valuesAt(saved) : initial];
      }),
    );
  }

  restoreCheckpoint(saved: SavedCheckpoint): void {
    const space = this.#space(saved);
    space.checkpoints.set(saved.id, saved);
    if (saved.id > space.latest) space.latest = saved.id;
    for (const [channel, version, value] of saved.changed) space.values.set(`${version} ${channel}`, value);
  }

  restoreWrites(saved: SavedWrites): void {
    const { writes } = this.#space(saved);
    const pending = writes.get(saved.id) ?? new PendingWrites();
    writes.set(saved.id, pending);
    pending.add(saved);
  }

  /** The top-level graph's latest checkpoint. */
  latest(thread: string): SavedCheckpoint | undefined {
    const space = this.#threads.get(thread)?.get("");
    return space?.checkpoints.get(space.latest);
  }

  parentOf(saved: SavedCheckpoint): SavedCheckpoint | undefined {
    return this.#space(saved).checkpoints.get(saved.parent ?? "");
  }

  valueAt(saved: SavedCheckpoint, channel: string): Encoded | undefined {
    const { values, initial } = this.#space(saved);
    const version = versionsOf(saved)[channel];
    if (version !== undefined) return values.get(`${version} ${channel}`);
    return Object.hasOwn(initial, channel) ? initial[channel] : undefined;
  }

  /** What the step that starts from a checkpoint has written. */
  writesAt(saved: SavedCheckpoint, id = saved.id): TaskWrites[] {
    const { writes, latest } = this.#space(saved);
    return writes.get(id)?.list(id !== latest) ?? [];
  }

  /** The latest checkpoint of each subgraph that was invoked in the step that starts from a top-level checkpoint. */
  subgraphsAt({ thread, id }: SavedCheckpoint): SavedCheckpoint[] {
    return [...(this.#threads.get(thread)?.values() ?? [])]
      .flatMap(({ checkpoints, latest }) => checkpoints.get(latest) ?? [])
      .filter(({ metadata }) => (decode(metadata) as CheckpointMetadata).parents?.[""] === id);
  }

  /** Replaces values under the same checkpoint: LangGraph's own `updateState` would also change what runs next. */
  replace(
    saved: SavedCheckpoint,
    values: Record<string, unknown>,
    before: Record<string, Encoded>,
  ): SavedCheckpoint {
    const frame = decode(saved.frame) as Checkpoint;
    const changed: SavedCheckpoint["changed"] = [];
    for (const [channel, value] of Object.entries(values)) {
      frame.channel_versions[channel] ??= 1;
      changed.push([channel, frame.channel_versions[channel], this.#encode(channel, value)]);
    }
    const replaced = changed.map(([channel]) => [
      channel,
      Object.hasOwn(before, channel) ? before[channel] : UNDEFINED,
    ]);
    const unedited = { ...(Object.fromEntries(replaced) as typeof before), ...saved.unedited };
    const edited = { ...saved, frame: encode(frame), changed, unedited };
    this.restoreCheckpoint(edited);
    return edited;
  }

  #encode(channel: string, value: unknown, series = this.#values): Encoded {
    return series
      .of(channel)
      .encode(value, { dir: this.#dir, label: channel === INPUT ? "input" : `state.${channel}` });
  }

  #space({ thread, ns }: { thread: string; ns: string }): Namespace {
    const spaces = this.#threads.get(thread) ?? new Map<string, Namespace>();
    const space = spaces.get(ns) ?? {
      checkpoints: new Map(),
      latest: "",
      initial: {},
      values: new Map(),
      writes: new Map(),
    };
    this.#threads.set(thread, spaces.set(ns, space));
    return space;
  }

  #valuesAt(saved: SavedCheckpoint): GraphState {
    const values: GraphState = {};
    for (const channel of Object.keys({ ...this.#space(saved).initial, ...versionsOf(saved) })) {
      const value = this.valueAt(saved, channel);
      if (value !== undefined) values[channel] = value;
    }
    return values;
  }

  #decoded(values: GraphState): Record<string, unknown> {
    const dir = this.#dir;
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, decode(value, { dir })]));
  }

  /** What LangGraph begins a new thread with, but for the values. With no versions, it takes nothing for a resume. */
  #firstTuple(configurable: object, initial: GraphState): CheckpointTuple | undefined {
    if (Object.keys(initial).length === 0) return undefined;
    const { thread, ns } = addressOf({ configurable });
    return {
      config: { configurable: { thread_id: thread, checkpoint_ns: ns } },
      checkpoint: { ...emptyCheckpoint(), channel_values: this.#decoded(initial) },
      metadata: { source: "input", step: -2, parents: {} },
      pendingWrites: [],
    };
  }

  #tuple(saved: SavedCheckpoint): CheckpointTuple {
    const read = (value: Encoded): unknown => decode(value, { dir: this.#dir });
    const values = this.#decoded(this.#valuesAt(saved));
    const checkpoint = { ...(read(saved.frame) as Checkpoint), channel_values: values };
    // LangGraph's older checkpoints left their `Send`s among the writes of the one before.
    if (checkpoint.v < 4 && saved.parent !== null) {
      const sends = this.#pending(saved, saved.parent).filter(([, channel]) => channel === SENDS);
      values[SENDS] = sends.map(([, , send]) => send);
      checkpoint.channel_versions[SENDS] ??= 1;
    }
    return {
      config: configOf(saved, saved.id),
      checkpoint,
      metadata: read(saved.metadata) as CheckpointMetadata,
      pendingWrites: this.#pending(saved, saved.id),
      ...(saved.parent === null ? {} : { parentConfig: configOf(saved, saved.parent) }),
    };
  }

  #pending(saved: SavedCheckpoint, id: string): [task: string, ...Write][] {
    return this.writesAt(saved, id).flatMap(({ task, writes }) =>
      writes.map(([, channel, value]): [string, ...Write] => [
        task,
        channel,
        decode(value, { dir: this.#dir }),
      ]),
    );
  }
}
