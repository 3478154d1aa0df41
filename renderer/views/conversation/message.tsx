import { Pencil, Wrench } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { PartialReply, ShownCall, ShownMessage } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { StateLabel } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { noteLaunch } from "../../model/command-span.ts";
import { openRuns, selectWork } from "../../model/view-store.ts";
import { WorkStateLabel } from "../../panes/tasks/work-state-label.tsx";
import { Markdown } from "../../widgets/markdown/markdown.tsx";
import { MessageBox, turnInput } from "./message-box.tsx";

interface Props {
  message: ShownMessage;
  column: Column;
  editable: boolean;
}

export function Message({ message, column, editable }: Props): ReactNode {
  const { role, name, text, others, calls, edit } = message;
  const [editing, setEditing] = useState(false);
  const fork = async (edited: string): Promise<void> => {
    const { id } = column.present;
    const settings = turnInput(edited, edit?.before);
    const made = await host.fork(id, { at: String(edit?.step), state: {}, settings, detach: false });
    setEditing(false);
    openRuns([id, made]);
    await noteLaunch(made, "fork", ["messages"]);
  };
  return (
    <li className="chat-message" data-role={role}>
      <header>
        <strong>{role}</strong>
        {name && <span className="muted clip">{name}</span>}
        {editable && edit && !editing && (
          <button
            className="icon-button"
            aria-label="Edit"
            title="Edit, in a fork"
            onClick={() => setEditing(true)}
          >
            <Pencil aria-hidden />
          </button>
        )}
      </header>
      {others.map(({ label, text: inner }, index) =>
        inner ? (
          <details key={index}>
            <summary className="muted">{label}</summary>
            <pre>{inner}</pre>
          </details>
        ) : (
          <p key={index} className="muted">
            [{label}]
          </p>
        ),
      )}
      {editing ? (
        <MessageBox
          label="Edited message"
          verb="Fork and send"
          initial={text}
          onSend={fork}
          onCancel={() => setEditing(false)}
        />
      ) : (
        text && (role === "tool" ? <pre>{text}</pre> : <Markdown text={text} chat />)
      )}
      {calls.map((call, index) => (
        <ToolCall key={index} {...{ call, column }} />
      ))}
    </li>
  );
}

export function PartialMessage({ reply, live }: { reply: PartialReply; live: boolean }): ReactNode {
  const writing = reply.open && live;
  return (
    <li className="chat-message" data-role="assistant" data-partial>
      <header>
        <strong>assistant</strong>
        <span className="muted clip">{reply.node}</span>
        {writing ? (
          <StateLabel state="running">writing…</StateLabel>
        ) : (
          <span className="muted">not in the state</span>
        )}
      </header>
      <Markdown text={reply.text} chat />
    </li>
  );
}

/** Each turn replays the ones before, so that all their tasks count as reused. That is not said here. */
function ToolCall({ call, column }: { call: ShownCall; column: Column }): ReactNode {
  const { name, args, result, tasks, taskCount, ambiguous } = call;
  return (
    <div className="tool-call" role="group" aria-label={`Call of ${name}`}>
      <details>
        <summary>
          <Wrench aria-hidden />
          <code>
            <strong>{name}</strong>
          </code>
          <code className="clip muted">{args.replaceAll(/\s+/g, " ")}</code>
          <code className={result?.failed ? "clip bad" : "clip"}>
            {result ? `${result.failed ? "failed: " : "→ "}${result.text.slice(0, 200)}` : "no result yet"}
          </code>
        </summary>
        <pre>{args}</pre>
        {result && <pre>{result.text}</pre>}
      </details>
      {taskCount > 0 && (
        <p className="tool-tasks">
          {tasks.map((task) => (
            <button
              key={task.uid}
              className="chip"
              aria-pressed={column.selected === task.uid}
              onClick={() => selectWork(column.side, task.uid)}
            >
              {task.name} {task.uid} <WorkStateLabel work={{ ...task, reused: false }} run={column.run} />
            </button>
          ))}
          {taskCount > tasks.length && <span className="muted">and {taskCount - tasks.length} more</span>}
          {ambiguous && <span className="muted">of this call, or of one beside it</span>}
        </p>
      )}
    </div>
  );
}
