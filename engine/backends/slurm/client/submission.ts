import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { now } from "../../../system/clock.ts";
import { messageOf } from "../../../flow/errors.ts";
import { publish } from "../../../system/publish.ts";
import { listIfPresent, readIfPresent, UnreadableFile } from "./run-files.ts";
import { callSlurm, clusterIn, listQueue, parseSubmission, type Cluster } from "./client.ts";
import { Refusal, RETRYING, submitLimitIn } from "./refusals.ts";

/** The controller may have taken the job all the same. */
const NO_ANSWER = /timed out|Zero Bytes|(send|receive) failure|temporarily|was killed by/i;
const UNREACHABLE = /connect failure/i;

const RECORD = "batch.json";

interface SubmissionRecord {
  /** The attempt that each element runs. */
  members: string[];
  cluster: Cluster;
  /** Absent until Slurm is known to have taken it. */
  id?: string | undefined;
}

/** One call of sbatch: a job, or an array of them. It is on record, under a name of its own, before it is made. */
export class Submission {
  /** From when on squeue can be believed if it does not list the submission. */
  settledAt = 0;

  private constructor(
    readonly folder: string,
    private readonly record: SubmissionRecord,
  ) {}

  static create(runDir: string, members: string[], args: string[]): Submission {
    const name = `flowscope-${path.basename(runDir).replace(/\W/g, "_")}-${randomBytes(4).toString("hex")}`;
    const cluster = clusterIn(args);
    const submission = new Submission(submissionFolder(runDir, name), { members, cluster });
    submission.settledAt = Infinity;
    submission.save();
    return submission;
  }

  /** Those that are on record. A crash can leave a folder with no record, whose job was never submitted. */
  static names(runDir: string): string[] {
    const recorded = (name: string): boolean =>
      listIfPresent(submissionFolder(runDir, name)).includes(RECORD);
    return listIfPresent(submissionFolder(runDir, "")).filter(recorded);
  }

  /** Throws `UnreadableFile`, also for a record that is missing: without it, the cluster is not known. */
  static read(runDir: string, name: string): Submission {
    const folder = submissionFolder(runDir, name);
    const file = path.join(folder, RECORD);
    const fix = `If the file cannot be had, end its jobs with scancel --name=${name}, and delete ${path.join(runDir, "slurm")} once the run has no others in the queue. A resume then runs their tasks again.`;
    const record = readIfPresent(file, parseRecord, fix);
    if (!record) throw new UnreadableFile(file, "it is missing", fix);
    return new Submission(folder, record);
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

  /** Undefined where the submission is a single job. */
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

  /** Throws `Refusal` if Slurm refuses it. If that is not known, it has no id, and what sbatch said is given. */
  async submit(args: string[], script: string, words: string[], reached: boolean): Promise<string> {
    if (this.folder.includes("\\"))
      throw new Error("Slurm cannot write to a path with a backslash in it. Move the workspace.");
    const file = path.join(this.folder, "job.sh");
    publish(file, script);
    const last = this.members.length - 1;
    try {
      const stdout = await callSlurm(
        "sbatch",
        [
          ...args,
          "--parsable",
          `--job-name=${this.name}`,
          `--output=${this.folder.replaceAll("%", "%%")}/${last > 0 ? "%a" : 0}.log`,
          "--open-mode=append",
          ...(last > 0 ? [`--array=0-${last}`] : []),
          file,
          ...words,
        ],
        RETRYING,
      );
      const answer = parseSubmission(stdout);
      if (answer) this.accepted(answer.id, answer.cluster);
      return stdout.trim();
    } catch (error) {
      const said = messageOf(error);
      if (await this.mayBeTaken(said, reached)) return said;
      throw new Refusal(said);
    } finally {
      this.settledAt = now();
    }
  }

  /** For one that Slurm has refused, and that no order names. A long wait would leave thousands. */
  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  private async mayBeTaken(said: string, reached: boolean): Promise<boolean> {
    // sbatch was ended between two tries, unless this thread was too slow.
    if (RETRYING.test(said))
      return listQueue(this.cluster).then(
        (rows) => rows.some(({ name }) => name === this.name),
        () => true,
      );
    if (submitLimitIn(said) !== undefined) return false;
    return NO_ANSWER.test(said) || (reached && UNREACHABLE.test(said));
  }

  private save(): void {
    publish(path.join(this.folder, RECORD), JSON.stringify(this.record));
  }
}

function parseRecord(bytes: Buffer): SubmissionRecord {
  const record = JSON.parse(bytes.toString()) as SubmissionRecord | null;
  if (!Array.isArray(record?.members)) throw new Error("it is damaged");
  return record;
}

function submissionFolder(runDir: string, name: string): string {
  return path.join(runDir, "slurm", "batches", name);
}
