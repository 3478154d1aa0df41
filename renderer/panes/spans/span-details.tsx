// What the selected span holds: its times, attributes and events, and for a model's call the conversation and the
// tokens.
import "./spans.css";
import { useState, type ReactNode } from "react";
import type { Facts, Utterance } from "../../../engine/host/protocol.ts";
import { Field } from "../../widgets/field.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { Copyable } from "../../widgets/values/copyable.tsx";
import { selectWork } from "../../model/view-store.ts";
import { describeUsage } from "./usage-text.ts";

const CHARACTERS_PER_PAGE = 2000;

/** A selection is a uid, which has a dot in it, or the id of a span that stands for no work. */
export function isUid(id: string): boolean {
  return id.includes(".");
}

/** For work it adds what the span holds to the work's own details, and for any other span it stands alone. */
export function SpanDetails({ column: { momentId, side }, id }: { column: Column; id: string }): ReactNode {
  const { data: span, error } = useQuery("spanDetail", [momentId, id]);
  if (span === undefined) return <Problem>{error}</Problem>;
  if (span === null) return isUid(id) ? null : <Empty title={`This run has no span ${id}`} />;
  const { name, state, start, end, parent, usage, conversation, streamed, attributes, events } = span;
  const replying: Utterance = { role: "assistant", reply: true, parts: [{ label: null, text: streamed }] };
  const said = streamed ? [...conversation, replying] : conversation;
  const recorded = (
    <>
      {attributes.length > 0 && (
        <Field name="Attributes">
          <FactList facts={attributes} />
        </Field>
      )}
      {events.length > 0 && (
        <Field name="Events">
          {events.map((event, position) => (
            <div key={position} className="span-event">
              <strong>{event.name}</strong> <span className="muted">after {formatDuration(event.at)}</span>
              <FactList facts={event.attributes} />
            </div>
          ))}
          {span.eventsLeftOut > 0 && <p className="muted">and {formatCount(span.eventsLeftOut)} more</p>}
        </Field>
      )}
    </>
  );
  const tokens = usage && <Field name="Tokens">{describeUsage(usage)}</Field>;
  if (isUid(id)) {
    return (
      <div className="detail span-of-work">
        {tokens}
        <details>
          <summary className="muted">Its span: attributes and events</summary>
          {recorded}
        </details>
      </div>
    );
  }
  return (
    <div className="detail">
      <header>
        <h3>{name}</h3>
        <StateLabel state={state} />
        <span className="muted">
          {end !== null && `${formatDuration(end - start)} · `}
          {start < 0 ? "before the fork" : `began at ${formatDuration(start)}`}
        </span>
      </header>
      {span.error && <p className="bad span-text">{span.error}</p>}
      {tokens}
      {said.length > 0 && (
        <ul className="conversation" aria-label="Conversation">
          {said.map(({ role, reply, parts }, position) => (
            <li key={position} data-reply={reply}>
              <Copyable subject="the message" text={parts.map(({ text }) => text).join("\n")}>
                <strong>{role}</strong>
                {said[position] === replying && (
                  <span className="muted"> {end === null ? "writing…" : "cut short"}</span>
                )}
                {parts.map(({ label, text }, at) => (
                  <div key={at} data-labelled={label !== null}>
                    {label && <span className="muted">{label}</span>}
                    <LongText text={text} whole={said[position] === replying} />
                  </div>
                ))}
              </Copyable>
            </li>
          ))}
        </ul>
      )}
      {parent && (
        <Field name="Inside">
          <button className="link" onClick={() => selectWork(side, parent.id)}>
            {parent.name}
          </button>
        </Field>
      )}
      {recorded}
    </div>
  );
}

function FactList({ facts }: { facts: Facts }): ReactNode {
  return facts.map(([name, text]) => (
    <Copyable key={name} subject={name} text={text}>
      <div className="span-fact">
        <span className="muted">{name}</span> <LongText text={text} />
      </div>
    </Copyable>
  ));
}

function LongText({ text, whole }: { text: string; whole?: boolean }): ReactNode {
  const [shown, setShown] = useState(CHARACTERS_PER_PAGE);
  const left = whole ? 0 : text.length - shown;
  return (
    <p className="span-text">
      {left > 0 ? text.slice(0, shown) : text}
      {left > 0 && (
        <button className="link" onClick={() => setShown(shown * 8)}>
          … show more ({formatCount(left, "character")} left)
        </button>
      )}
    </p>
  );
}
