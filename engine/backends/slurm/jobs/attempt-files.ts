import fs from "node:fs";
import path from "node:path";
import { publish } from "../../../system/publish.ts";
import { readRange } from "../../../system/read-range.ts";
import { isAbsence, listIfPresent, readIfPresent, UnreadableFile } from "../client/run-files.ts";
import {
  CURRENT_FORMAT,
  type Contents,
  type FileFormat,
  type Point,
  type Position,
} from "./attempt-contents.ts";
import { isLegacyFile, isLegacyLine, LEGACY_FORMAT } from "./legacy-format.ts";

const KINDS = ["order", "withdrawn", "claim", "start", "program", "metrics", "result", "failure"] as const;
type Kind = (typeof KINDS)[number];

/** The field without which a file's content is something else than it should be. */
const REQUIRED: { [K in keyof Contents]: keyof Contents[K] } = {
  order: "position",
  start: "at",
  program: "argv",
  result: "result",
  failure: "result",
};

export function attemptsFolder(runDir: string): string {
  return path.join(runDir, "slurm", "attempts");
}

/** One listing serves every job, and shows files that a network file system would deny if asked by name. */
export function listAttemptFiles(runDir: string): Set<string> {
  return new Set(listIfPresent(attemptsFolder(runDir)));
}

/** All that passes between a run and the batch job of one attempt. Reads throw `UnreadableFile`. */
export class AttemptFiles {
  /** That of the order, once it has been read: a job answers in the format in which it was asked. */
  private format: FileFormat = CURRENT_FORMAT;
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

  among(listed: Set<string>, kind: Kind): boolean {
    return listed.has(`${this.name}.${kind}`);
  }

  has(kind: Kind): boolean {
    return fs.statSync(this.path(kind), { throwIfNoEntry: false }) !== undefined;
  }

  write<K extends keyof Contents>(kind: K, content: Contents[K]): void {
    publish(this.path(kind), this.format.write(kind, content));
  }

  /** For what the job's report repeats. */
  tryToWrite<K extends keyof Contents>(kind: K, content: Contents[K]): void {
    try {
      this.write(kind, content);
    } catch {
      // A full disk must not end a job whose program may not need it.
    }
  }

  /** Undefined for a file that is not there, as on a lagging file system it may seem for some time after it is listed. */
  read<K extends keyof Contents>(kind: K): Contents[K] | undefined {
    const parse = (bytes: Buffer): Contents[K] => {
      const format = isLegacyFile(bytes) ? LEGACY_FORMAT : CURRENT_FORMAT;
      const content = format.read(kind, bytes);
      if (content?.[REQUIRED[kind]] === undefined) throw new Error("it is damaged");
      if (kind === "order") this.format = format;
      return content;
    };
    return readIfPresent(this.path(kind), parse, this.fix);
  }

  /** Its job is not to start, nor to be taken over. */
  withdraw(): void {
    publish(this.path("withdrawn"), "");
  }

  /** For a job that Slurm has refused, and may take later. */
  removeOrder(): void {
    fs.rmSync(this.path("order"), { force: true });
  }

  /** Should a submission that seemed lost arrive after its replacement, only one of the two runs the task. */
  claim({ submission, index }: Position): boolean {
    try {
      fs.writeFileSync(this.path("claim"), JSON.stringify({ batch: submission, index }), { flag: "wx" });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      return this.claimant()?.submission === submission;
    }
  }

  claimant(): Position | undefined {
    const parse = (bytes: Buffer): Position => {
      const { batch, index } = JSON.parse(bytes.toString()) as { batch: string; index: number };
      return { submission: batch, index };
    };
    return readIfPresent(this.path("claim"), parse, this.fix);
  }

  addPoint(point: Point): void {
    fs.appendFileSync(this.path("metrics"), `${this.format.writePoint(point)}\n`);
  }

  /** Those since the last call. What cannot be read goes to `onUnreadable`, and costs no other point. */
  newPoints(onUnreadable: (error: UnreadableFile) => void): Point[] {
    const file = this.path("metrics");
    const unreadable = (error: unknown): Point[] => {
      if (!isAbsence(error))
        onUnreadable(new UnreadableFile(file, error, "The run goes on without those points."));
      return [];
    };
    let bytes: Buffer;
    try {
      bytes = readRange(file, this.metricsRead);
    } catch (error) {
      return unreadable(error);
    }
    const whole = bytes.lastIndexOf("\n") + 1;
    this.metricsRead += whole;
    const lines = bytes.toString("utf8", 0, whole).split("\n").slice(0, -1);
    return lines.flatMap((line) => {
      try {
        return (isLegacyLine(line) ? LEGACY_FORMAT : CURRENT_FORMAT).readPoint(line);
      } catch (error) {
        return unreadable(error);
      }
    });
  }

  remove(): void {
    try {
      for (const kind of KINDS) fs.rmSync(this.path(kind), { force: true });
    } catch {
      // Files that stay are passed over, since the journal has moved on to a higher execution.
    }
  }

  private get fix(): string {
    const run = path.basename(this.runDir);
    return `If the file cannot be had, give up the run's jobs: flowscope cancel ${run}, then delete ${attemptsFolder(this.runDir)}. A resume then runs their tasks again.`;
  }

  private path(kind: Kind): string {
    return path.join(attemptsFolder(this.runDir), `${this.name}.${kind}`);
  }
}
