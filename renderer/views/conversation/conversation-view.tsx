// A graph's `messages` as a chat: what was said up to the moment that is shown, and a box for the next turn.
import "./conversation.css";
import { useEffect, useRef, useState, type ReactNode, type RefObject } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { Question } from "../../panes/stepping/question.tsx";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { Message, PartialMessage } from "./message.tsx";
import { NextTurn, TurnEnding } from "./next-turn.tsx";

/** How near its end the list must be scrolled to stay there as it grows. */
const NEAR_END = 40;

export function ConversationView({ columns }: { columns: Column[] }): ReactNode {
  return (
    <SideBySide name="Conversation" columns={columns}>
      {(column) => <Conversation key={column.present.id} column={column} />}
    </SideBySide>
  );
}

function Conversation({ column }: { column: Column }): ReactNode {
  const { run, present, momentId } = column;
  const { exported } = useWorkspace();
  const [end, setEnd] = useState<number | null>(null);
  const { data: partial = [] } = useQuery("partialReplies", [momentId]);
  // Streamed text changes the run many times a second, and none of the messages.
  const streaming = column.live && partial.some(({ open }) => open);
  const version = streaming ? JSON.stringify([run.step, run.tasks]) : undefined;
  const { data: shown, error } = useQuery("conversation", [momentId, end], { version });
  const isPresent = momentId === present.id;
  const atEnd = !shown || shown.end === shown.total;
  const [scroller, content] = useFollowing(end);
  return (
    <>
      <Problem>{error}</Problem>
      <div className="scroll chat" ref={scroller} tabIndex={0} role="group" aria-label="Messages">
        <div ref={content}>
          {shown && shown.start > 0 && (
            <button className="button" onClick={() => setEnd(shown.start)}>
              Show earlier ({formatCount(shown.start, "message")})
            </button>
          )}
          <ol>
            {shown?.messages.map((message) => (
              <Message key={message.position} {...{ message, column }} editable={!exported} />
            ))}
            {atEnd &&
              partial.map((reply) => <PartialMessage key={reply.id} reply={reply} live={column.live} />)}
          </ol>
          {shown && !atEnd && (
            <button className="button" onClick={() => setEnd(laterEnd(shown))}>
              Show later ({formatCount(shown.total - shown.end, "message")})
            </button>
          )}
          {(shown === null || shown?.total === 0) && partial.length === 0 && (
            <Empty title="No messages">The graph’s state has none at this point.</Empty>
          )}
          {isPresent && atEnd && <TurnEnding run={present} />}
          {isPresent && present.hasMessages && present.pause?.reason === "question" && (
            <Question key={present.pause.since} run={present} count={present.pause.questions} />
          )}
        </div>
      </div>
      {!exported && <NextTurn run={present} isPresent={isPresent} onSent={() => setEnd(null)} />}
    </>
  );
}

function laterEnd({ start, end, total }: { start: number; end: number; total: number }): number | null {
  const later = 2 * end - start;
  return later < total ? later : null;
}

/** Keeps the list at its end as it grows, unless the user has scrolled up. Another `page` starts at the end again. */
function useFollowing(
  page: number | null,
): [RefObject<HTMLDivElement | null>, RefObject<HTMLDivElement | null>] {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const [outer, inner] = [scroller.current, content.current];
    if (!outer || !inner) return undefined;
    let following = true;
    let top = 0;
    const onScroll = (): void => {
      const near = outer.scrollHeight - outer.scrollTop - outer.clientHeight < NEAR_END;
      following = near || (following && outer.scrollTop >= top);
      top = outer.scrollTop;
    };
    const observer = new ResizeObserver(() => following && outer.scrollTo({ top: outer.scrollHeight }));
    observer.observe(inner);
    observer.observe(outer);
    outer.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      outer.removeEventListener("scroll", onScroll);
    };
  }, [page]);
  return [scroller, content];
}
