/**
 * The protocol between the engine and whatever runs users' code, as docs/protocol.md describes it. Every message is
 * plain data and bytes, so that a worker need not be JavaScript. A change that an older worker or engine would
 * misread raises `PROTOCOL_VERSION`, and the two ends refuse each other by that number.
 */
import type { Job } from "../../flow/backend.ts";
import type { WorkState } from "../../flow/events.ts";
import type { Note, Outcome, Request, RunInfo } from "../../flow/scope.ts";
import type { LangChainNote } from "../../telemetry/worker-notes.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { SentResult } from "./agent-states.ts";

export const PROTOCOL_VERSION = 1;

/** Why `speaker` cannot be worked with, if it cannot. Releases before the protocol had a number give none. */
export function versionMismatch(speaker: string, version: unknown, listener: string): string | undefined {
  if (version === PROTOCOL_VERSION) return undefined;
  const spoken = typeof version === "number" ? `version ${version}` : "an unnumbered version";
  return `${speaker} speaks ${spoken} of Flowscope's protocol, and ${listener} version ${PROTOCOL_VERSION}. Both must come from one copy of Flowscope. If it was upgraded during the run, stop the run and resume it.`;
}

/** A job without the function itself, which stays on the engine's thread. */
export type PortableJob = Omit<Job, "local">;

export function portable({ local: _local, ...job }: Job): PortableJob {
  return job;
}

/** `job` and `ticket` are numbers that one link's two ends agree on. */
export type ToWorker =
  | Hello
  | { t: "load"; module: string }
  | JobMessage
  | { t: "abort" | "giveUp"; job: number; reason: Encoded }
  | ScopeReply;

export interface Hello {
  t: "hello";
  protocol: number;
  run: RunInfo;
  workDir: string;
  /** The number of the claim on the run that the worker serves. */
  owner: number | undefined;
  /** A file to which the worker may append a batch's `ShortResult`s, in place of sending them. */
  resultsFd?: number;
}

export interface JobMessage {
  t: "job";
  job: number;
  work: PortableJob;
  /** Tasks that the worker may run afterwards, in order, until the deadline. They take the next numbers. */
  batch?: { jobs: BatchRow[]; deadline: number } | undefined;
}

export type BatchRow = [
  uid: string,
  name: string,
  attempt: number,
  execution: number,
  args: Encoded,
  arrivals: Encoded[],
  definition: string,
  ordinal: number,
];

/** A task's good result with `next`, in a form that costs a third as much to read. */
export type ShortResult = [at: number, took: number, value: Encoded];

export type ScopeReply =
  | { t: "ticket"; ticket: number; uid: string; state: WorkState }
  | { t: "outcome"; ticket: number; outcome: Outcome }
  /** Whether to retry is for the submitter's own `retry.on` to say. */
  | { t: "ask"; ticket: number; error: Encoded };

export type FromWorker =
  | { t: "hello"; protocol: number; runtime: string }
  | { t: "loaded"; module: string; error?: Encoded }
  /** With `next`, the worker goes on to the next job of the batch. */
  | { t: "result"; job: number; result: SentResult; next?: boolean }
  | ShortResult
  /** The deadline passed as it said `next`, so it has not begun this job. */
  | { t: "declined"; job: number }
  /** An exception that no task caught. The engine ends the worker. */
  | { t: "crash"; error: Encoded }
  /** Said for a worker, by whatever started it: its interpreter cannot run one. */
  | { t: "refused"; reason: string }
  | ScopeCall;

/** What a `retry.on` said, or threw. */
export type Answer = boolean | { thrown: Encoded };

export type ScopeCall =
  | { t: "submit"; job: number; ticket: number; request: Request; dependencies: number[]; asks: boolean }
  | { t: "watch"; job: number; ticket: number }
  | { t: "cancel" | "forget"; ticket: number }
  | { t: "answer"; ticket: number; retry: Answer }
  | { t: "metric"; job: number; name: string; value: Encoded; step: number | undefined }
  | { t: "note"; job: number; note: Note | LangChainNote };
