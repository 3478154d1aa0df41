import type { CheckpointMetadata } from "@langchain/langgraph";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { GraphState, ThreadValues } from "../driver.ts";
import { PendingWrites, type TaskWrites } from "./pending-writes.ts";
import { versionsOf, type SavedCheckpoint, type SavedWrites } from "./saved-checkpoint.ts";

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

/** One cycle's checkpoints and writes, as the journal keeps them: each with only the channels that changed. */
export class Checkpoints {
  private readonly threads = new Map<string, Map<string, Namespace>>();

  startFrom(thread: string, values: ThreadValues): void {
    for (const [ns, initial] of Object.entries(values)) this.space({ thread, ns }).initial = initial;
  }

  /** Those of the top-level graph, and of each subgraph that remembers: its namespace has no task's id. */
  lastingValues(thread: string): ThreadValues {
    const spaces = [...(this.threads.get(thread) ?? [])].filter(([ns]) => !ns.includes(":"));
    return Object.fromEntries(
      spaces.map(([ns, { checkpoints, latest, initial }]) => {
        const saved = checkpoints.get(latest);
        return [ns, saved ? this.valuesAt(saved) : initial];
      }),
    );
  }

  addCheckpoint(saved: SavedCheckpoint): void {
    const space = this.space(saved);
    space.checkpoints.set(saved.id, saved);
    if (saved.id > space.latest) space.latest = saved.id;
    for (const [channel, version, value] of saved.changed) space.values.set(`${version} ${channel}`, value);
  }

  addWrites(saved: SavedWrites): void {
    const { writes } = this.space(saved);
    const pending = writes.get(saved.id) ?? new PendingWrites();
    writes.set(saved.id, pending);
    pending.add(saved);
  }

  delete(thread: string): void {
    this.threads.delete(thread);
  }

  all(): SavedCheckpoint[] {
    const spaces = [...this.threads.values()].flatMap((thread) => [...thread.values()]);
    return spaces.flatMap(({ checkpoints }) => [...checkpoints.values()]);
  }

  /** By default the top-level graph's latest. */
  find(thread: string, ns = "", id?: string): SavedCheckpoint | undefined {
    const space = this.threads.get(thread)?.get(ns);
    return space?.checkpoints.get(id || space.latest);
  }

  /** What a graph starts from, while it has no checkpoint. */
  initial(thread: string, ns: string): GraphState {
    const space = this.threads.get(thread)?.get(ns);
    return space?.latest === "" ? space.initial : {};
  }

  parentOf(saved: SavedCheckpoint): SavedCheckpoint | undefined {
    return this.space(saved).checkpoints.get(saved.parent ?? "");
  }

  valueAt(saved: SavedCheckpoint, channel: string): Encoded | undefined {
    const { values, initial } = this.space(saved);
    const version = versionsOf(saved)[channel];
    if (version !== undefined) return values.get(`${version} ${channel}`);
    return Object.hasOwn(initial, channel) ? initial[channel] : undefined;
  }

  /** What the step that starts from a checkpoint has written. */
  writesAt(saved: SavedCheckpoint, id = saved.id): TaskWrites[] {
    const { writes, latest } = this.space(saved);
    return writes.get(id)?.list(id !== latest) ?? [];
  }

  /** The latest checkpoint of each subgraph that was invoked in the step that starts from a top-level checkpoint. */
  subgraphsAt({ thread, id }: SavedCheckpoint): SavedCheckpoint[] {
    return [...(this.threads.get(thread)?.values() ?? [])]
      .flatMap(({ checkpoints, latest }) => checkpoints.get(latest) ?? [])
      .filter(({ metadata }) => (decode(metadata) as CheckpointMetadata).parents?.[""] === id);
  }

  valuesAt(saved: SavedCheckpoint): GraphState {
    const values: GraphState = {};
    for (const channel of Object.keys({ ...this.space(saved).initial, ...versionsOf(saved) })) {
      const value = this.valueAt(saved, channel);
      if (value !== undefined) values[channel] = value;
    }
    return values;
  }

  private space({ thread, ns }: { thread: string; ns: string }): Namespace {
    const spaces = this.threads.get(thread) ?? new Map<string, Namespace>();
    const space = spaces.get(ns) ?? {
      checkpoints: new Map(),
      latest: "",
      initial: {},
      values: new Map(),
      writes: new Map(),
    };
    this.threads.set(thread, spaces.set(ns, space));
    return space;
  }
}
