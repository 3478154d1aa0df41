// The cache between runs, as one start of a run sees it.
//
// A wrong hit is worse than a miss, so whatever cannot be vouched for runs, and the record says why. No fault of the
// cache fails a task. A result that is taken is copied into the run, and replay never asks the cache about it again.
import path from "node:path";
import type { InputsNote } from "../backends/commands/program-inputs.ts";
import { attemptsLeft, jobDigest, type LeftAttempt } from "../backends/slurm/jobs/left-jobs.ts";
import type { Owner } from "../flow/scheduler/owner.ts";
import type { ResultCache } from "../flow/scheduler/result-cache.ts";
import type { TaskWork } from "../flow/scheduler/task-work.ts";
import { Work } from "../flow/scheduler/work.ts";
import type { CacheRecord } from "../store/journal/cache-records.ts";
import { readJournal } from "../store/journal/journal-file.ts";
import type { JournalRecord } from "../store/journal/records.ts";
import type { Encoded } from "../values/encoded.ts";
import { Call, type CacheParts } from "./call.ts";
import { Entries } from "./entries.ts";
import { Probes } from "./probe.ts";
import { Sources, type PythonFiles } from "./sources.ts";
import { Versions } from "./versions.ts";

export class Cache implements ResultCache {
  private readonly parts: CacheParts;
  /** The calls that have yet to end, by uid. */
  private readonly calls = new Map<string, Call>();
  private left: Map<string, LeftAttempt> | undefined;

  constructor(
    private readonly dir: string,
    python: PythonFiles,
    off: boolean,
    record: (record: CacheRecord) => void,
  ) {
    const entries = new Entries(python.setup.workspace);
    this.parts = {
      off,
      record,
      entries,
      sources: new Sources(python),
      versions: new Versions(path.join(entries.dir, "versions")),
      probes: new Probes(),
      discarded: new Set(),
      isLeftWithSlurm: (task) => this.isLeftWithSlurm(task),
      onEnded: (uid) => this.calls.delete(uid),
    };
  }

  open(task: TaskWork): Call {
    const call = new Call(task, this.parts);
    this.calls.set(task.uid, call);
    return call;
  }

  called(owner: Owner, work: Work): void {
    if (this.calls.size > 0) for (const call of this.around(owner)) call.doings.called(work);
  }

  measured(owner: Owner, name: string, value: Encoded, step: number | undefined): void {
    if (this.calls.size > 0)
      for (const call of this.around(owner)) call.doings.measured(owner as Work, [name, value, step ?? null]);
  }

  heardInputs(uid: string | null, note: InputsNote): void {
    const call = this.calls.get(uid ?? "");
    if (call) call.doings.inputs = note;
  }

  /** Before the record is written, so that a crash cannot leave a discarded result on offer. */
  hear(record: JournalRecord<Encoded>): void {
    this.parts.versions.hear(record);
    if (record.t === "discard") this.discard(new Set(record.uids));
  }

  /** A run that ends at a question, or stops at a change, leaves tasks unfinished. */
  async close(): Promise<void> {
    for (const call of this.calls.values()) call.abandon();
    await this.parts.probes.close();
  }

  private isLeftWithSlurm(task: TaskWork): boolean {
    if (!task.executor.durable || !task.scheduler.past) return false;
    this.left ??= attemptsLeft(this.dir);
    return this.left.get(task.uid)?.order?.digest === jobDigest(task.nextJob());
  }

  private discard(uids: Set<string>): void {
    for (const uid of uids) this.parts.discarded.add(uid);
    for (const record of readJournal(this.dir, ["cache"]))
      if (record.t === "cache" && "id" in record && uids.has(record.uid))
        this.parts.entries.discard(record.id);
  }

  private *around(owner: Owner): Generator<Call> {
    for (let work = owner; work instanceof Work; work = work.owner) {
      const call = this.calls.get(work.uid);
      if (call) yield call;
    }
  }
}
