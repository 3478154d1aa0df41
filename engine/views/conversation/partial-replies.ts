import { boundaryOfStep } from "../../store/index/indexer.ts";
import { pageOfRows } from "../../store/index/pages.ts";
import { logsOf } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import type { SpanRow } from "../../store/projection/rows.ts";
import { GEN_AI, STREAMED_TEXT } from "../../telemetry/gen-ai.ts";
import { conversationOf, textOf } from "../spans/conversation.ts";
import type { PartialReply } from "./protocol.ts";

const MAX_REPLIES = 10;

/** Only the latest start's: a call that a kill has cut short is made again. */
export function partialReplies({ run, tables }: IndexedRun): PartialReply[] {
  const step = tables.get("steps", String(run.step));
  if (!step || step.after !== undefined) return [];
  const { rows } = pageOfRows<SpanRow>(
    tables,
    [
      ["name = 'spans' AND since >= ?", boundaryOfStep(tables.database, step.step) ?? 0],
      ["json ->> '$.place.step' = ?", step.step],
      ["json ->> 'at' >= ?", tables.get("starts", String(run.starts))?.at ?? 0],
      [`json ->> '$.attributes."${GEN_AI.operation}"' IN ('chat', 'text_completion')`],
    ],
    -1,
    MAX_REPLIES,
  );
  return rows.flatMap(({ id, place, end, attributes }) => {
    const said = conversationOf(attributes).utterances.flatMap(({ reply, parts }) => (reply ? parts : []));
    const pieces =
      said.length > 0
        ? said.filter(({ label }) => label === null).map(({ text }) => text)
        : logsOf(tables, id).map((log) => textOf(log.attributes[STREAMED_TEXT]));
    const text = pieces.join("");
    return text === "" ? [] : [{ id, node: place?.node ?? null, text, open: end === undefined }];
  });
}
