import type { Job, JobResult } from "../../flow/backend.ts";
import type { WorkState } from "../../flow/events.ts";
import type { Note, Outcome, Request, RunInfo } from "../../flow/scope.ts";
import type { Encoded } from "../../values/encoded.ts";

/** `job` and `ticket` are numbers that one link's two ends agree on. */
export type ToWorker =
  /** `owner` is the number of the claim that the worker serves. */
  | { t: "hello"; run: RunInfo; workDir: string; owner: number | undefined }
  | { t: "load"; module: string }
  /** The followers take the next numbers. */
  | { t: "job"; job: number; work: Job; convoy?: { jobs: string; deadline: number } | undefined }
  | { t: "abort" | "giveUp"; job: number; reason: Encoded }
  | ScopeReply;

export type ScopeReply =
  | { t: "ticket"; ticket: number; uid: string; state: WorkState }
  | { t: "outcome"; ticket: number; outcome: Outcome }
  /** Whether to retry is for the submitter's own `retry.on` to say. */
  | { t: "ask"; ticket: number; error: Encoded };

/** A task's good result, with `followed` set, in a form that costs a third as much to send. */
export type Followed = [at: number, took: number, value: Encoded];

export type FromWorker =
  | { t: "loaded"; module: string; error?: Encoded }
  | { t: "result"; job: number; result: JobResult }
  | Followed
  /** The deadline passed as it said that this job would follow, so it has not begun it. */
  | { t: "declined"; job: number }
  /** The worker's last words: an exception that no task caught. */
  | { t: "crash"; error: Encoded }
  | ScopeCall;

/** What a `retry.on` said, or threw. */
export type Answer = boolean | { thrown: Encoded };

export type ScopeCall =
  | { t: "submit"; job: number; ticket: number; request: Request; dependencies: number[]; asks: boolean }
  | { t: "watch"; job: number; ticket: number }
  | { t: "cancel" | "forget"; ticket: number }
  | { t: "answer"; ticket: number; retry: Answer }
  | { t: "metric"; job: number; name: string; value: Encoded; step: number | undefined }
  | { t: "note"; job: number; note: Note };

export interface ChannelEvents {
  message(message: FromWorker): void;
  /** What the worker's process wrote past JavaScript: native code, and programs that it started. */
  output(stream: "stdout" | "stderr", data: Uint8Array): void;
  /** Called once. `how` completes "The worker …". */
  exit(how: string): void;
}

/** The transport to one worker. */
export interface Channel {
  readonly name: string;
  send(message: ToWorker): void;
  /** Delivers what the worker has said without waking this thread. */
  collect?(): void;
  /** Only a busy worker keeps the process alive. */
  hold(busy: boolean): void;
  kill(): void;
}

export type Spawn = (events: ChannelEvents) => Channel;
