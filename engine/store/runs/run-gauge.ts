import type { WorkState } from "../../flow/events.ts";
import { parseUid } from "../../flow/uid.ts";
import type { Chunk } from "../journal/journal-reader.ts";
import type { JournalRecord } from "../journal/records.ts";
import { RunFollower } from "../projection/follower.ts";
import { MemoryTables } from "../projection/memory-tables.ts";
import { HEADLINES, type RunRow } from "../projection/rows.ts";
import { runRow, runSource } from "./run-record.ts";

const OF_THE_RUN = [...HEADLINES, "step", "unclaimed", "moved", "change", "cache", "meters"] as const;
const OF_WORK = ["submit", "placed", "start", "retry", "end"] as const;
const PROJECTED = new Set<string>(OF_THE_RUN);
const STATES: WorkState[] = ["pending", "running", "done", "failed", "cancelled"];

/** Follows a run's own row and its counts of tasks, at a byte for each task: a progress line needs no more. */
export class RunGauge extends RunFollower<MemoryTables> {
  private readonly leftOut = new Set<string>();
  private readonly counts = { pending: 0, running: 0, done: 0, failed: 0, cancelled: 0 };
  /** For each task's number, its state's place in `STATES` plus one. */
  private states = new Uint8Array(1024);
  private cycle: number | null = null;

  constructor(readonly dir: string) {
    super(runSource(dir), new MemoryTables(), { types: [...OF_THE_RUN, ...OF_WORK], skimTasks: true });
    this.refresh();
  }

  get run(): RunRow {
    return { ...runRow(this.tables, this.dir), tasks: this.counts, cycle: this.cycle };
  }

  /** The uids of the recorded work that the latest start has not asked for. */
  get unclaimed(): string[] {
    return [...this.leftOut];
  }

  protected override take({ records }: Chunk): void {
    for (const record of records) this.count(record);
    super.take({ records: records.filter(({ t }) => PROJECTED.has(t)), ends: [] });
  }

  private count(record: JournalRecord): void {
    switch (record.t) {
      case "submit":
      case "retry":
        return this.move(record.uid, "pending");
      case "placed":
        return record.reason === null ? undefined : this.move(record.uid, "pending");
      case "start":
        return this.move(record.uid, "running");
      case "end":
        return this.move(record.uid, record.state);
      case "begin":
        this.leftOut.clear();
        return this.cancelUnfinished();
      case "finish":
        return this.cancelUnfinished();
      case "step":
        this.cycle = record.cycle;
        return;
      case "unclaimed":
        if (record.final) this.leftOut.clear();
        for (const uid of record.uids) this.leftOut.add(uid);
        return;
      case "moved":
        this.leftOut.delete(record.uid);
        return;
      default:
    }
  }

  private cancelUnfinished(): void {
    this.states.forEach((state, task) => {
      if (state === 1 || state === 2) this.set(task, "cancelled");
    });
  }

  private move(uid: string, state: WorkState): void {
    if (uid.startsWith("task.")) this.set(parseUid(uid).number, state);
  }

  private set(task: number, state: WorkState): void {
    if (task >= this.states.length) {
      const grown = new Uint8Array(task * 2);
      grown.set(this.states);
      this.states = grown;
    }
    const before = STATES[(this.states[task] ?? 0) - 1];
    if (before) this.counts[before]--;
    this.counts[state]++;
    this.states[task] = STATES.indexOf(state) + 1;
  }
}
