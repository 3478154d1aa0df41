import type { Scope } from "../../../flow/scope.ts";
import { UnreadableFile } from "../client/run-files.ts";
import type { Contents } from "./attempt-contents.ts";
import type { AttemptFiles } from "./attempt-files.ts";

/**
 * Reads what a batch job has published, while the run follows it. A file that cannot be read may be readable at the
 * next look, so that is no ending: it is told once, and kept in mind.
 */
export class JobReports {
  private readonly problems = new Map<string, UnreadableFile>();
  private warned = false;

  constructor(private readonly files: AttemptFiles) {}

  /** Why the job's outcome is not known, if it has published one. */
  get unreadableOutcome(): UnreadableFile | undefined {
    return this.problems.get("result") ?? this.problems.get("failure");
  }

  read<K extends keyof Contents>(kind: K): Contents[K] | undefined {
    return this.attempt(kind, () => this.files.read(kind));
  }

  /** Gives what `read` gives, unless that meets an unreadable file. */
  attempt<T>(subject: string, read: () => T): T | undefined {
    try {
      const content = read();
      this.problems.delete(subject);
      return content;
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      // A claim is empty for a moment as it is made, so only a second failure is news.
      if (this.problems.has(subject)) this.warn(error);
      this.problems.set(subject, error);
      return undefined;
    }
  }

  passOnPoints(scope: Scope): void {
    for (const { name, value, step } of this.files.newPoints((error) => this.warn(error)))
      scope.metric(name, value, step);
  }

  private warn({ message }: UnreadableFile): void {
    if (!this.warned) console.warn(message);
    this.warned = true;
  }
}
