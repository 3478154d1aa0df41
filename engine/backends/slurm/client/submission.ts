import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { now } from "../../../system/clock.ts";
import { messageOf } from "../../../flow/errors.ts";
import { publish } from "../../../system/publish.ts";
import { callSlurm, parseSubmission, type Cluster } from "./client.ts";

/** The controller may have taken the job all the same. */
const NO_ANSWER = /timed out|Zero Bytes|(send|receive) failure|temporarily|was killed by/i;
const UNREACHABLE = /connect failure/i;
const ADVICE: [RegExp, string][] = [
  [/MaxSubmit|job array specification/i, "If the site limits a user's jobs, set maxJobs below its limit."],
  [/partition/i, "sinfo lists the partitions and their limits."],
  [
    /node configuration|CPU count|Memory spec|gres/i,
    "Check cpus, memoryMb and gpus, which are for each node.",
  ],
];

interface BatchRecord {
  /** The attempt that each element runs. */
  members: string[];
  cluster: Cluster;
  /** Absent until Slurm is known to have taken it. */
  id?: string | undefined;
}

/** One call of sbatch: a job, or an array of them. It is on record, under a name of its own, before it is made. */
export class Batch {
  /** From when on squeue can be believed if it does not list the batch. */
  settledAt = 0;

  private constructor(
    readonly folder: string,
    private readonly record: BatchRecord,
  ) {}

  static create(runDir: string, members: string[], args: string[]): Batch {
    const name = `flowscope-${path.basename(runDir).replace(/\W/g, "_")}-${randomBytes(4).toString("hex")}`;
    const cluster = args.flatMap((arg) => /^--clusters?=(.+)/.exec(arg)?.[1] ?? []).at(-1);
    const batch = new Batch(batchFolder(runDir, name), { members, cluster });
    batch.settledAt = Infinity;
    batch.save();
    return batch;
  }

  static read(folder: string): Batch {
    return new Batch(
      folder,
      JSON.parse(fs.readFileSync(path.join(folder, "batch.json"), "utf8")) as BatchRecord,
    );
  }

  get name(): string {
    return path.basename(this.folder);
  }

  get members(): string[] {
    return this.record.members;
  }

  get id(): string | undefined {
    return this.record.id;
  }

  get cluster(): Cluster {
    return this.record.cluster;
  }

  /** Undefined where the batch is a single job. */
  element(index: number): number | undefined {
    return this.members.length > 1 ? index : undefined;
  }

  jobId(index: number): string | undefined {
    return this.id && (this.element(index) === undefined ? this.id : `${this.id}_${index}`);
  }

  /** What the set-up lines, Node and Slurm itself had to say. */
  log(index: number): string {
    return path.join(this.folder, `${index}.log`);
  }

  accepted(id: string, cluster = this.cluster): void {
    Object.assign(this.record, { id, cluster });
    try {
      this.save();
    } catch {
      // A resume finds it by its name.
    }
  }

  /** Throws if Slurm refuses it. If that is not known, it has no id, and what sbatch said is given. */
  async submit(args: string[], script: string, words: string[], reached: boolean): Promise<string> {
    if (this.folder.includes("\\"))
      throw new Error("Slurm cannot write to a path with a backslash in it. Move the workspace.");
    const file = path.join(this.folder, "job.sh");
    publish(file, script);
    const last = this.members.length - 1;
    try {
      const stdout = await callSlurm("sbatch", [
        ...args,
        "--parsable",
        `--job-name=${this.name}`,
        `--output=${this.folder.replaceAll("%", "%%")}/${last > 0 ? "%a" : 0}.log`,
        "--open-mode=append",
        ...(last > 0 ? [`--array=0-${last}`] : []),
        file,
        ...words,
      ]);
      const answer = parseSubmission(stdout);
      if (answer) this.accepted(answer.id, answer.cluster);
      return stdout.trim();
    } catch (error) {
      const said = messageOf(error);
      if (NO_ANSWER.test(said) || (reached && UNREACHABLE.test(said))) return said;
      const advice = ADVICE.find(([pattern]) => pattern.test(said))?.[1];
      throw new Error(advice ? `${said}\n${advice}` : said, { cause: error });
    } finally {
      this.settledAt = now();
    }
  }

  private save(): void {
    publish(path.join(this.folder, "batch.json"), JSON.stringify(this.record));
  }
}

export function batchFolder(runDir: string, name: string): string {
  return path.join(runDir, "slurm", "batches", name);
}
