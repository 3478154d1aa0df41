import type { Json } from "../../values/inspect.ts";
import type { WorkEntry } from "../panes/answers.ts";
import type { Message } from "./messages.ts";

export interface ConversationQueries {
  /** The messages before position `end`, or with null the latest. Null while the state has no `messages`. */
  conversation(run: string, end: number | null): Conversation | null;
  /** What models have said in the step that has not ended, and so is not yet in the state. */
  partialReplies(run: string): PartialReply[];
}

export interface Conversation {
  /** Of all messages in the state, the tools' included. */
  total: number;
  /** The positions that `messages` cover. */
  start: number;
  end: number;
  messages: ShownMessage[];
}

export interface ShownMessage extends Pick<Message, "role" | "name" | "text" | "others" | "failed"> {
  position: number;
  calls: ShownCall[];
  /** For a message that a turn was sent: where to fork, and the messages before it in that turn's input. */
  edit: { step: number; before: Json[] } | null;
}

export interface ShownCall {
  name: string;
  args: string;
  /** Null until the tool has answered. */
  result: { text: string; failed: boolean } | null;
  /** Only the first are listed. */
  tasks: WorkEntry[];
  taskCount: number;
  /** The record does not tell whether some of them belong to another call that ran beside this one. */
  ambiguous: boolean;
}

export interface PartialReply {
  /** The id of the call's span. */
  id: string;
  node: string | null;
  text: string;
  /** The model is still writing. */
  open: boolean;
}
