// The Conversation view: a graph's `messages` as of one moment, with the tasks of its tool calls.
import { uidOf } from "../../flow/uid.ts";
import type { IndexedRun, Store } from "../../store/index/store.ts";
import type { StepRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { preview } from "../../values/inspect.ts";
import { viewsOn, type Answers } from "../panes/answering.ts";
import { shownStep, stateSource } from "../panes/state.ts";
import { editPoints } from "./edit-points.ts";
import { messageNodes, messageOf, plainMessage, type Message } from "./messages.ts";
import { partialReplies } from "./partial-replies.ts";
import type { Conversation, ConversationQueries, ShownMessage } from "./protocol.ts";
import { tasksOfCalls, type MadeCall } from "./tool-tasks.ts";

const MAX_MESSAGES = 100;
const MAX_CHARACTERS = 50_000;
/** How far back to look for a graph with messages, in a campaign that also runs others. */
const MAX_STEPS_BACK = 200;

export function conversationQueries(store: Store): Answers<ConversationQueries> {
  const ofRun = viewsOn(store);
  return {
    conversation: ofRun(async (data, end) => {
      const { current } = shownStep(await stateSource(store, data.name, data));
      const step = current && latestWithMessages(data, current);
      return step ? conversationAt(data, step, end) : null;
    }),
    partialReplies: ofRun(partialReplies),
  };
}

function latestWithMessages({ tables }: IndexedRun, current: StepRow): StepRow | undefined {
  const oldest = Math.max(0, current.step - MAX_STEPS_BACK);
  let passed: number | undefined;
  for (let number = current.step; number >= oldest; number--) {
    const step = number === current.step ? current : tables.get("steps", String(number));
    if (!step || step.discarded || step.cycle === passed) continue;
    passed = step.cycle;
    const graph = tables.get("work", uidOf("cycle", step.cycle + 1))?.graph ?? "";
    if (tables.get("graphs", graph)?.keys?.includes("messages")) return step;
  }
  return undefined;
}

function conversationAt(data: IndexedRun, step: StepRow, wanted: number | null): Conversation {
  const nodes = messageNodes(readable(data, step.after ?? step.before)) ?? [];
  const total = nodes.length;
  const end = Math.min(total, Math.max(wanted ?? total, MAX_MESSAGES));
  const start = Math.max(0, end - MAX_MESSAGES);
  // The later ones too: they answer calls, and are matched with the record from the end.
  const messages = nodes
    .slice(start)
    .map((node) => messageOf(node) ?? plainMessage(typeof node === "string" ? node : preview(node, 2000)));
  const { calls, answers } = pairCalls(messages);
  const tasks = tasksOfCalls(data, [...calls.values()].flat(), step);
  const edits = editPoints(data, step.cycle, messages);
  const shown = messages.slice(0, end - start).flatMap((message, index): ShownMessage[] => {
    if (answers.has(message)) return [];
    const { role, name, text, others, failed } = message;
    return [
      {
        position: start + index,
        role,
        name,
        failed,
        text: clipped(text),
        others: others.map((part) => ({ ...part, text: clipped(part.text) })),
        calls: (calls.get(message) ?? []).map((call) => ({
          name: call.name,
          args: clipped(call.args),
          result: call.answer ? { text: clipped(call.answer.text), failed: call.answer.failed } : null,
          ...(tasks.get(call) ?? { tasks: [], taskCount: 0, ambiguous: false }),
        })),
        edit: text.length > MAX_CHARACTERS ? null : (edits.get(message) ?? null),
      },
    ];
  });
  return { total, start, end, messages: shown };
}

/** A tool's message answers the latest call with its id: a model may use one id again. */
function pairCalls(messages: Message[]): { calls: Map<Message, MadeCall[]>; answers: Set<Message> } {
  const calls = new Map<Message, MadeCall[]>();
  const answers = new Set<Message>();
  let open: MadeCall[] = [];
  for (const message of messages) {
    const call = open.find(({ id, answer }) => !answer && id !== null && id === message.answers);
    if (call) {
      call.answer = message;
      answers.add(message);
    }
    if (message.calls.length === 0) continue;
    const made = message.calls.map((one) => ({ ...one }));
    calls.set(message, made);
    open = [...made, ...open.filter(({ answer }) => !answer)];
  }
  return { calls, answers };
}

function clipped(text: string): string {
  const more = text.length - MAX_CHARACTERS;
  return more > 0 ? `${text.slice(0, MAX_CHARACTERS)}… (${more} more characters, under State)` : text;
}
