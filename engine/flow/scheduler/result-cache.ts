// What the scheduler asks of the cache between runs. `engine/cache` gives the answers.
import type { Encoded } from "../../values/encoded.ts";
import type { Outcome } from "../scope.ts";
import type { Owner } from "./owner.ts";
import type { TaskWork } from "./task-work.ts";
import type { Work } from "./work.ts";

export interface ResultCache {
  /** For a task with `cache: true` that is ready to run, and that the record has no outcome for. */
  open(task: TaskWork): CachedCall;
  /** What a cached task's code does, at any depth, decides whether its result is stored, and what with. */
  called(owner: Owner, work: Work): void;
  measured(owner: Owner, name: string, value: Encoded, step: number | undefined): void;
}

export interface CachedCall {
  /** Sooner or later it gives the task a result, or gives it to its executor. */
  admit(): void;
  /** Its turn has come. If another task has begun the same work meanwhile, it is admitted again later. */
  mayStart(): boolean;
  /** It is not running after all, or not yet again, so no other must wait for it. */
  yield(): void;
  started(at: number): void;
  /** Before the outcome is recorded. */
  ended(outcome: Outcome, at: number | undefined): void;
}
