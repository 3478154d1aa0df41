import { uidOf } from "../../flow/uid.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { readable } from "../../store/projection/work-values.ts";
import { toJson } from "../../values/inspect.ts";
import { messageNodes, messageOf, type Message } from "./messages.ts";
import type { ShownMessage } from "./protocol.ts";

/**
 * Finds the user's messages that came with a turn, going back from `cycle`. One that a node or a campaign's code has
 * made cannot be edited, since a fork would make it again.
 */
export function editPoints(
  data: IndexedRun,
  cycle: number,
  messages: Message[],
): Map<Message, ShownMessage["edit"]> {
  const points = new Map<Message, ShownMessage["edit"]>();
  const left = data.run.isGraph
    ? messages.filter(({ role, others }) => role === "user" && others.length === 0)
    : [];
  let turn = data.tables.get("work", uidOf("cycle", cycle + 1));
  for (; turn && left.length > 0; turn = data.tables.get("work", turn.after ?? "")) {
    const input = messageNodes(readable(data, turn.args)) ?? [];
    for (let index = input.length - 1; index >= 0; index--) {
      const sent = messageOf(input[index] ?? null);
      if (sent?.role !== "user" || turn.firstStep === undefined) continue;
      const at = left.findLastIndex(({ text }) => text === sent.text);
      if (at === -1) continue;
      const [message] = left.splice(at) as [Message];
      points.set(message, { step: turn.firstStep, before: input.slice(0, index).map((one) => toJson(one)) });
    }
  }
  return points;
}
