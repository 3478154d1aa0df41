import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { SavedCheckpoint } from "./saved-checkpoint.ts";
import type { TaskWrites } from "./pending-writes.ts";
import { isUntracked, type Channel, type Pregel } from "./pregel.ts";

/** Reads the top-level graph's state from its checkpoints, through the graph's own channels. */
export class Channels {
  /** The keys of the state that are recorded. */
  readonly keys: string[];
  /** The latest value of each delta channel, so that a step costs one call of its reducer. */
  private readonly deltas = new Map<string, { id: string; value: Encoded }>();

  constructor(
    private readonly graph: Pregel,
    private readonly checkpoints: Checkpoints,
    private readonly dir: string,
  ) {
    this.keys = graph.streamChannelsList.filter((key) => !isUntracked(graph.channels[key]));
  }

  /** Keys that have no value are left out. */
  stateAt(saved: SavedCheckpoint): Record<string, Encoded> {
    const state: Record<string, Encoded> = {};
    for (const key of this.keys) {
      const channel = this.graph.channels[key];
      const delta = channel?.lc_graph_name === "DeltaChannel";
      const value = delta ? this.deltaAt(saved, key, channel) : this.checkpoints.valueAt(saved, key);
      if (value !== undefined) state[key] = value;
    }
    return state;
  }

  /** What a node or a router reads, defaults included, once one task's `writes` are applied to `state`. */
  read(state: Record<string, Encoded>, writes: TaskWrites["writes"] = []): Record<string, unknown> {
    const values: Record<string, unknown> = {};
    for (const key of this.graph.streamChannelsList) {
      const stored = state[key];
      const channel = this.graph.channels[key]?.fromCheckpoint(
        stored === undefined ? stored : this.decode(stored),
      );
      const updates = this.updates(writes, key);
      if (updates.length > 0) channel?.update(updates);
      if (channel?.isAvailable()) values[key] = channel.get();
    }
    return values;
  }

  /** After an edit, which gives a checkpoint other values under the same id. */
  forget(): void {
    this.deltas.clear();
  }

  /** A checkpoint holds such a channel only now and then. In between, it is the sum of the writes since. */
  private deltaAt(saved: SavedCheckpoint, key: string, spec: Channel): Encoded {
    const known = this.deltas.get(key);
    if (known?.id === saved.id) return known.value;
    const steps: TaskWrites["writes"][] = [];
    let seed: Encoded | undefined;
    for (let at: SavedCheckpoint | undefined = saved; at; at = this.checkpoints.parentOf(at)) {
      if (at !== saved) steps.push(this.checkpoints.writesAt(at).flatMap(({ writes }) => writes));
      seed = known?.id === at.id ? known.value : this.checkpoints.valueAt(at, key);
      if (seed !== undefined) break;
    }
    const channel = spec.fromCheckpoint(seed === undefined ? seed : this.decode(seed));
    for (const writes of steps.reverse()) channel.update(this.updates(writes, key));
    const value = encode(channel.get(), { dir: this.dir, lenient: true });
    this.deltas.set(key, { id: saved.id, value });
    return value;
  }

  private updates(writes: TaskWrites["writes"], key: string): unknown[] {
    return writes.filter(([, channel]) => channel === key).map(([, , value]) => this.decode(value));
  }

  private decode(value: Encoded): unknown {
    return decode(value, { dir: this.dir });
  }
}
