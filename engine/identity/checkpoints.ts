import { uidOf } from "../flow/uid.ts";
import type { CheckpointRecord, JournalRecord, StepRecord, WritesRecord } from "../store/journal/records.ts";
import type { DiscardRecord } from "../store/journal/replay-records.ts";
import type { Encoded } from "../values/encoded.ts";
import { append } from "./entry.ts";
import type { History } from "./history.ts";

type Saved = CheckpointRecord | WritesRecord | StepRecord;

export type ReadRecords = (types?: JournalRecord["t"][]) => Iterable<JournalRecord>;

/** What the cycles' checkpointers had saved. It is read only when a cycle goes on, and for those that still may. */
export class Checkpoints {
  /** By the id of the checkpoint that each starts from. */
  readonly steps = new Map<string, number>();
  private threads: Map<string, Saved[]> | undefined;

  constructor(
    private readonly history: History,
    private readonly read: ReadRecords,
  ) {}

  saved(cycle: string): { t: "checkpoint" | "writes"; value: Encoded }[] {
    const { cycles, values } = this.history;
    const records = cycles.has(cycle) ? (this.load().get(cycle) ?? []) : [];
    return records.flatMap((one) => (one.t === "step" ? [] : { t: one.t, value: values.get(one.value) }));
  }

  discard({ uids, steps }: DiscardRecord): void {
    for (const uid of uids.filter((one) => one.startsWith("cycle."))) {
      const threads = this.load();
      threads.set(uid, this.before(threads.get(uid) ?? [], steps[uid]));
    }
  }

  /** The edits that were made before the step stay: they replaced values under the checkpoint that it starts from. */
  private before(records: Saved[], step: number | undefined): Saved[] {
    const cut = records.findIndex((record) => record.t === "step" && record.step >= (step ?? -1));
    const first = records[cut];
    if (step === undefined) return [];
    if (first?.t !== "step") return records;
    this.steps.delete(first.checkpoint);
    const edits = (record: Saved): boolean =>
      record.t === "checkpoint" &&
      (this.history.values.get(record.value) as { id: string }).id === first.checkpoint;
    return [...records.slice(0, cut), ...records.slice(cut).filter(edits)];
  }

  private load(): Map<string, Saved[]> {
    if (this.threads) return this.threads;
    const threads = new Map<string, Saved[]>();
    this.threads = threads;
    const { byUid, starts } = this.history;
    let begun = 0;
    for (const record of this.read(["begin", "checkpoint", "writes", "step", "discard"])) {
      if (record.t === "begin" && ++begun > starts.count) break;
      if (record.t === "discard") this.discard(record);
      if (record.t !== "step" && record.t !== "checkpoint" && record.t !== "writes") continue;
      if (record.t === "step") this.steps.set(record.checkpoint, record.step);
      const cycle = record.t === "step" ? uidOf("cycle", record.cycle + 1) : record.thread;
      const use = byUid.get(cycle)?.use;
      if (!use?.whole || use.revocable) append(threads, cycle, record);
    }
    return threads;
  }
}
