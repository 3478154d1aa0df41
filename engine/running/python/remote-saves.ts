// A Python graph's checkpoints and writes arrive with a patch in place of each channel's value. This makes them whole,
// in the order in which python/flowscope/_langgraph/saves.py took them apart.
import type { CycleListener } from "../../graphs/driver.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Patch } from "../../values/patch.ts";
import { NamedSeries } from "../../values/series.ts";

type Sent = Patch | null;

export type SentWrites = { writes: [index: number, channel: string, value: Sent][] };

export type SentCheckpoint = [
  saved: { parent: string; changed: [channel: string, version: Encoded, value: Sent][] },
  state: [key: string, value: Sent][] | null,
];

export class RemoteSaves {
  private readonly values = new NamedSeries();
  private readonly written = new NamedSeries();

  checkpoint(...[saved, sentState]: SentCheckpoint): Parameters<CycleListener["checkpointSaved"]> {
    const { values } = this;
    const changed = saved.changed.map(([key, version, patch]) => [key, version, values.of(key).apply(patch)]);
    if (!sentState) return [{ ...saved, changed }];
    const state = Object.fromEntries(sentState.map(([key, patch]) => [key, values.of(key).apply(patch)]));
    return [
      { ...saved, changed },
      { checkpoint: saved.parent, state },
    ];
  }

  writes(saved: SentWrites): Encoded {
    const writes = saved.writes.map(([index, key, patch]) => [index, key, this.written.of(key).apply(patch)]);
    return { ...saved, writes };
  }
}
