import { useEffect, useRef, type FormEvent, type ReactNode } from "react";
import type { CellView } from "../../../../engine/host/protocol.ts";
import { useActions } from "../model/cell-actions.ts";

const MAX_CHARACTERS = 100_000;

/** What a Python cell's `input()` or `getpass()` waits for. */
export function InputPrompt({ prompt }: { prompt: NonNullable<CellView["prompt"]> }): ReactNode {
  const actions = useActions();
  const field = useRef<HTMLInputElement>(null);
  const onSubmit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    actions.client.act({ t: "input", text: new FormData(event.currentTarget).get("answer") as string });
    event.currentTarget.reset();
  };
  // It takes the focus, but never from somebody who is typing elsewhere.
  useEffect(() => {
    const editor = document.activeElement?.closest("input, textarea, [contenteditable]");
    if (!editor || editor.querySelector(".cm-placeholder")) field.current?.focus();
  }, []);
  return (
    <form className="output-prompt" onSubmit={onSubmit}>
      <label>
        <span>{prompt.text || "Input:"}</span>
        <input
          ref={field}
          name="answer"
          type={prompt.password ? "password" : "text"}
          maxLength={MAX_CHARACTERS}
          autoComplete="off"
        />
      </label>
      <button className="button">Send</button>
    </form>
  );
}
