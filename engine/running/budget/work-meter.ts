import type { StartEvent } from "../../flow/events.ts";
import type { JournalRecord } from "../../store/journal/records.ts";

const MS_PER_HOUR = 3_600_000;

interface Attempt {
  execution: number;
  started: number;
  cores: number;
  /** Its core-hours, once it has ended. */
  spent?: number;
}

/** Counts tasks and core-hours from records, by the rules that give the projection its rows of attempts. */
export class WorkMeter {
  tasks = 0;
  /** The tasks that this start has begun or handed to a cluster, and that have not ended. */
  readonly underWay = new Set<string>();
  /** Those that earlier starts had handed to a cluster, where their jobs may have gone on. */
  readonly leftInCluster = new Set<string>();
  private readonly placed = new Set<string>();
  /** The latest attempt of each task that has started and is not done. A resume may start a failed one again. */
  private readonly attempts = new Map<string, Attempt>();
  private readonly running = new Set<Attempt>();
  private spent = 0;
  private latest = 0;

  add(record: JournalRecord<unknown>): void {
    // Of a start that was killed, nothing is known after its last record.
    if (record.t === "begin") this.endAll(this.latest);
    else if (record.t === "finish") this.endAll(record.at);
    if (record.t !== "run") this.latest = Math.max(this.latest, record.at);
    if (!("uid" in record) || !record.uid?.startsWith("task.")) return;
    const { uid, at } = record;
    if (record.t === "start") this.start(record);
    else if (record.t === "retry") this.end(this.attempts.get(uid), at);
    else if (record.t === "placed") {
      this.underWay.add(uid);
      this.placed.add(uid);
      if (record.reason !== null) this.end(this.attempts.get(uid), at);
    } else if (record.t === "end") {
      this.end(this.attempts.get(uid), at);
      for (const set of [this.underWay, this.placed, this.leftInCluster]) set.delete(uid);
      if (record.state === "done") this.attempts.delete(uid);
    }
  }

  /** Whether the task is in `tasks` already, as one is that failed or was cut short. */
  hasCounted(uid: string): boolean {
    return this.attempts.has(uid);
  }

  coreHours(at: number): number {
    let sum = this.spent;
    for (const attempt of this.running) sum += hoursOf(attempt, at);
    return sum;
  }

  /** Those of the task's running attempt. */
  coreHoursOf(uid: string, at: number): number {
    const attempt = this.attempts.get(uid);
    return attempt && this.running.has(attempt) ? hoursOf(attempt, at) : 0;
  }

  private start({ uid, at, execution, cpus, slots = 1 }: StartEvent): void {
    const earlier = this.attempts.get(uid);
    this.end(earlier, at);
    if (!earlier) this.tasks++;
    // A cluster's job that was requeued, or that a resume has taken over, is still one execution.
    else if (earlier.execution === execution) this.spent -= earlier.spent ?? 0;
    const attempt = { execution, started: at, cores: cpus ?? slots };
    this.attempts.set(uid, attempt);
    this.running.add(attempt);
    this.underWay.add(uid);
  }

  private end(attempt: Attempt | undefined, at: number): void {
    if (!attempt || !this.running.delete(attempt)) return;
    attempt.spent = hoursOf(attempt, at);
    this.spent += attempt.spent;
  }

  private endAll(at: number): void {
    for (const attempt of this.running) this.end(attempt, at);
    for (const uid of this.placed) this.leftInCluster.add(uid);
    this.placed.clear();
    this.underWay.clear();
  }
}

function hoursOf({ started, cores }: Attempt, at: number): number {
  return (Math.max(0, at - started) * cores) / MS_PER_HOUR;
}
