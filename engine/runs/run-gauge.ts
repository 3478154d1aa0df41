import type { WorkState } from "../flow/events.ts";
import { MemoryTables } from "../journal/memory-tables.ts";
import { project, projectInterruption } from "../journal/projection/project.ts";
import { readBatch } from "../journal/reader.ts";
import type { JournalRecord } from "../journal/records.ts";
import type { RunRow } from "../journal/rows.ts";
import { ValueStore } from "../journal/value-store.ts";
import { liveOwner } from "./owner.ts";
import { runRow } from "./run-record.ts";

const OF_THE_RUN = /^\{"t":"(run|begin|finish|pause|continue|step|unclaimed|change|settings)"/;
const OF_A_TASK = /^\{"t":"(submit|start|retry|end)","at":[\d.]+,"uid":"task\.(\d+)"(?:,"state":"(\w+)")?/;
const STATES: WorkState[] = ["pending", "running", "done", "failed", "cancelled"];

/** Follows a run's own row and its counts of tasks, at a byte for each task: a progress line needs no more. */
export class RunGauge {
  readonly values: ValueStore;
  unclaimed: string[] = [];
  private readonly tables = new MemoryTables();
  private readonly counts = { pending: 0, running: 0, done: 0, failed: 0, cancelled: 0 };
  /** For each task's number, its state's place in `STATES` plus one. */
  private states = new Uint8Array(1024);
  private cycle: number | null = null;
  private offset = 0;

  constructor(readonly dir: string) {
    this.values = new ValueStore(dir);
    this.refresh();
  }

  get run(): RunRow {
    return { ...runRow(this.tables, this.dir), tasks: this.counts, cycle: this.cycle };
  }

  refresh(): this {
    const owned = liveOwner(this.dir) !== undefined;
    const wanted = { test: (head: string): boolean => this.count(head) };
    for (
      let batch;
      (batch = readBatch(this.dir, this.offset, wanted)).offset > this.offset;
      this.offset = batch.offset
    ) {
      for (const record of batch.records) this.notice(record);
      project(batch.records, this.tables, this.values);
    }
    if (!owned && !liveOwner(this.dir)) projectInterruption(this.tables, this.values);
    return this;
  }

  /** True for a line that has to be parsed. */
  private count(head: string): boolean {
    const [, type, number, ending] = OF_A_TASK.exec(head) ?? [];
    if (type !== undefined)
      this.move(Number(number), (ending as WorkState) ?? (type === "start" ? "running" : "pending"));
    else if (/^\{"t":"(begin|finish)"/.test(head))
      this.states.forEach((state, task) => state > 0 && state < 3 && this.move(task, "cancelled"));
    return type === undefined && OF_THE_RUN.test(head);
  }

  private move(task: number, state: WorkState): void {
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

  private notice(record: JournalRecord): void {
    if (record.t === "step") this.cycle = record.cycle;
    if (record.t === "begin") this.unclaimed = [];
    if (record.t === "unclaimed") this.unclaimed = record.uids;
  }
}
