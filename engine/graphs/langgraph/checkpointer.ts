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
import type { GraphState } from "../driver.ts";
import { Checkpoints } from "./checkpoints.ts";
import { writeIndex, type SavedWrite, type TaskWrites } from "./pending-writes.ts";
import { INPUT, SENDS } from "./pregel.ts";
import {
  addressOf,
  configOf,
  type SavedCheckpoint,
  type SavedWrites,
  type Versions,
  type Write,
} from "./saved-checkpoint.ts";
import type { Untracked } from "./untracked.ts";
import "../../values/langchain-types.ts";

type Address = Record<string, string | undefined>;
type ListOptions = Parameters<BaseCheckpointSaver["list"]>[1];

export interface SaverEvents {
  /** What to record of a task beside its writes. */
  about?(task: string): Pick<TaskWrites, "node" | "routing">;
  checkpoint?(saved: SavedCheckpoint): void;
  writes?(saved: SavedWrites, writes: Write[]): void;
}

/** Keeps checkpoints exactly, in our codec, and tells of each so that the journal can give them back. */
export class Checkpointer extends BaseCheckpointSaver {
  readonly checkpoints = new Checkpoints();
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
    const { thread_id: thread = "", checkpoint_ns: ns = "", checkpoint_id: id } = configurable as Address;
    const saved = this.checkpoints.find(thread, ns, id);
    if (!saved) return this.#firstTuple(thread, ns);
    const tuple = this.#tuple(saved);
    if (!this.untracked || saved !== this.checkpoints.find(thread, ns)) return tuple;
    return this.untracked.supply(saved, this.checkpoints.writesAt(saved), tuple);
  }

  async *list(
    { configurable = {} }: RunnableConfig,
    options: ListOptions = {},
  ): AsyncGenerator<CheckpointTuple> {
    const { filter = {}, before } = options;
    const wanted = (asked: unknown, actual: string): boolean => asked === undefined || asked === actual;
    const beforeId = before?.configurable?.checkpoint_id as string | undefined;
    const found = this.checkpoints
      .all()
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
    this.checkpoints.addCheckpoint(saved);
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
    this.checkpoints.addWrites(saved);
    this.#events.writes?.(saved, writes);
  }

  async deleteThread(thread: string): Promise<void> {
    this.checkpoints.delete(thread);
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
    this.checkpoints.addCheckpoint(edited);
    return edited;
  }

  #encode(channel: string, value: unknown, series = this.#values): Encoded {
    return series
      .of(channel)
      .encode(value, { dir: this.#dir, label: channel === INPUT ? "input" : `state.${channel}` });
  }

  #decoded(values: GraphState): Record<string, unknown> {
    const dir = this.#dir;
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, decode(value, { dir })]));
  }

  /** What LangGraph begins a new thread with, but for the values. With no versions, it takes nothing for a resume. */
  #firstTuple(thread: string, ns: string): CheckpointTuple | undefined {
    const initial = this.checkpoints.initial(thread, ns);
    if (Object.keys(initial).length === 0) return undefined;
    return {
      config: { configurable: { thread_id: thread, checkpoint_ns: ns } },
      checkpoint: { ...emptyCheckpoint(), channel_values: this.#decoded(initial) },
      metadata: { source: "input", step: -2, parents: {} },
      pendingWrites: [],
    };
  }

  #tuple(saved: SavedCheckpoint): CheckpointTuple {
    const read = (value: Encoded): unknown => decode(value, { dir: this.#dir });
    const values = this.#decoded(this.checkpoints.valuesAt(saved));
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
    return this.checkpoints
      .writesAt(saved, id)
      .flatMap(({ task, writes }) =>
        writes.map(([, channel, value]): [string, ...Write] => [
          task,
          channel,
          decode(value, { dir: this.#dir }),
        ]),
      );
  }
}
