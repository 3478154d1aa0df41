// Checkpoints and writes as the journal keeps them, and how LangGraph addresses them.
import type { RunnableConfig } from "@langchain/core/runnables";
import type { Checkpoint } from "@langchain/langgraph";
import type { Encoded } from "../../values/encoded.ts";
import type { TaskWrites } from "./pending-writes.ts";
import type { Origins } from "./untracked.ts";

export type Versions = Checkpoint["channel_versions"];
export type Write = [channel: string, value: unknown];

/** A checkpoint as it is recorded: with only the channels that changed. */
export type SavedCheckpoint = {
  thread: string;
  ns: string;
  id: string;
  parent: string | null;
  /** The checkpoint without its values. The name is part of the journal's format. */
  frame: Encoded;
  metadata: Encoded;
  changed: [channel: string, version: string | number, value: Encoded][];
  /** The untracked keys that have a value. */
  untracked?: Origins;
  /** Keys that may be untracked were taken out of the input. */
  partialInput?: true;
  /** What each edited channel held before its first edit. */
  unedited?: Record<string, Encoded>;
};

export type SavedWrites = TaskWrites & { thread: string; ns: string; id: string };

export function versionsOf({ frame }: SavedCheckpoint): Versions {
  return (frame as unknown as Checkpoint).channel_versions;
}

export function addressOf({ configurable = {} }: RunnableConfig): {
  thread: string;
  ns: string;
  id: string | undefined;
} {
  const {
    thread_id: thread,
    checkpoint_ns: ns = "",
    checkpoint_id: id,
  } = configurable as Record<string, string | undefined>;
  if (thread === undefined) throw new TypeError("A checkpoint needs a thread_id.");
  return { thread, ns, id };
}

export function configOf({ thread, ns }: SavedCheckpoint, id: string): RunnableConfig {
  return { configurable: { thread_id: thread, checkpoint_ns: ns, checkpoint_id: id } };
}
