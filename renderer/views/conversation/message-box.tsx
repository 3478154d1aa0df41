import { useState, type KeyboardEvent, type ReactNode } from "react";
import type { Json, TypedSettings } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Problem } from "../../kit/problem.tsx";

interface Props {
  label: string;
  verb: string;
  initial?: string;
  /** Why nothing can be sent now. The text can still be written. */
  blocked?: string | null;
  /** The text stays in the box if this rejects. */
  onSend: (text: string) => Promise<void>;
  onCancel?: () => void;
}

/** As a list, so that a message which looks like JSON stays text. */
export function turnInput(text: string, before: Json[] = []): TypedSettings {
  return { messages: JSON.stringify([...before, { role: "user", content: text }]) };
}

export function MessageBox({ label, verb, initial = "", blocked, onSend, onCancel }: Props): ReactNode {
  const [text, setText] = useState(initial);
  const { busy, error, perform } = useHostCommand();
  const ready = !busy && !blocked && text.trim() !== "";
  const send = (event: { preventDefault(): void }): void => {
    event.preventDefault();
    if (ready) perform(() => onSend(text).then(() => setText("")));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) send(event);
    if (event.key === "Escape") onCancel?.();
  };
  return (
    <form className="message-box" onSubmit={send}>
      <Problem>{error}</Problem>
      <textarea
        aria-label={label}
        placeholder={label}
        autoFocus={onCancel !== undefined}
        readOnly={busy}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <footer>
        <span className="muted">
          {busy ? "Sending…" : (blocked ?? "Enter sends, and Shift+Enter adds a line.")}
        </span>
        {onCancel && (
          <button type="button" className="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button className="button primary" disabled={!ready}>
          {verb}
        </button>
      </footer>
    </form>
  );
}
