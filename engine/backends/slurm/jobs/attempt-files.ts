import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import type { Job, JobResult } from "../../../flow/backend.ts";
import type { Note, RunInfo } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import { publish } from "../../../system/publish.ts";
import { readRange } from "../../../system/read-range.ts";
import { fromLine, toLine } from "../client/lines.ts";

/** A place in a batch. */
export interface Seat {
  batch: string;
  index: number;
}

export interface Order {
  run: RunInfo;
  workDir: string;
  job: Job;
  seat: Seat;
}

export interface Start {
  at: number;
  node: string;
  /** How often Slurm had requeued the job by then. */
  restarts: number;
}

export interface Report {
  result: JobResult;
  /** Absent if the task's module could not be loaded. */
  start: Start | undefined;
  restarts: number;
  notes: Note[];
}

export type Point = [name: string, value: Encoded, step: number | undefined];

interface Contents {
  order: Order;
  /** Its job is not to start, nor to be taken over. */
  withdrawn: true;
  start: Start;
  result: Report;
  /** Apart from a result, since it may only be how the task took Slurm's signal, and a requeue may follow. */
  failure: Report;
}

const KINDS = ["order", "withdrawn", "claim", "start", "metrics", "result", "failure"] as const;

export function attemptsFolder(runDir: string): string {
  return path.join(runDir, "slurm", "attempts");
}

/** One listing serves every job, and shows files that a network file system would deny if asked by name. */
export function listAttemptFiles(runDir: string): Set<string> {
  return new Set(fs.existsSync(attemptsFolder(runDir)) ? fs.readdirSync(attemptsFolder(runDir)) : []);
}

/** All that passes between a run and the batch job of one attempt. */
export class AttemptFiles {
  private metricsRead = 0;

  /** `name` is the uid and the execution: `task.000003.1`. */
  constructor(
    readonly runDir: string,
    readonly name: string,
  ) {}

  static ordered(runDir: string, listed: Set<string>): AttemptFiles[] {
    const orders = [...listed].filter((file) => file.endsWith(".order"));
    return orders.map((file) => new AttemptFiles(runDir, path.parse(file).name));
  }

  get uid(): string {
    return path.parse(this.name).name;
  }

  get execution(): number {
    return Number(path.extname(this.name).slice(1));
  }

  among(listed: Set<string>, kind: (typeof KINDS)[number]): boolean {
    return listed.has(`${this.name}.${kind}`);
  }

  write<K extends keyof Contents>(kind: K, content: Contents[K]): void {
    publish(this.path(kind), v8.serialize(content));
  }

  /** Undefined while it cannot be read, which on a lagging file system may be for some time after it is listed. */
  read<K extends keyof Contents>(kind: K): Contents[K] | undefined {
    try {
      return v8.deserialize(fs.readFileSync(this.path(kind))) as Contents[K];
    } catch {
      return undefined;
    }
  }

  /** Should a submission that seemed lost arrive after its replacement, only one of the two runs the task. */
  claim(seat: Seat): boolean {
    try {
      fs.writeFileSync(this.path("claim"), JSON.stringify(seat), { flag: "wx" });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      return this.claimant()?.batch === seat.batch;
    }
  }

  claimant(): Seat | undefined {
    try {
      return JSON.parse(fs.readFileSync(this.path("claim"), "utf8")) as Seat;
    } catch {
      return undefined;
    }
  }

  addPoint(point: Point): void {
    fs.appendFileSync(this.path("metrics"), toLine(point));
  }

  newPoints(): Point[] {
    let lines: string[];
    try {
      lines = readRange(this.path("metrics"), this.metricsRead).toString().split("\n").slice(0, -1);
    } catch {
      return [];
    }
    for (const line of lines) this.metricsRead += line.length + 1;
    return lines.map((line) => fromLine<Point>(line)).filter((point) => point !== undefined);
  }

  remove(): void {
    try {
      for (const kind of KINDS) fs.rmSync(this.path(kind), { force: true });
    } catch {
      // Files that stay are passed over, since the journal has moved on to a higher execution.
    }
  }

  private path(kind: (typeof KINDS)[number]): string {
    return path.join(attemptsFolder(this.runDir), `${this.name}.${kind}`);
  }
}
