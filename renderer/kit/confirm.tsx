import type { ReactNode } from "react";

interface Props {
  question: string;
  /** The label of the button that goes ahead. */
  action: string;
  onAnswer: (confirmed: boolean) => void;
  children: ReactNode;
}

export function Confirm({ question, action, onAnswer, children }: Props): ReactNode {
  return (
    <dialog className="confirm" aria-label={question} ref={showModal} onClose={() => onAnswer(false)}>
      <h2>{question}</h2>
      <p>{children}</p>
      <footer>
        <button className="button" onClick={() => onAnswer(false)}>
          Keep
        </button>
        <button className="button danger" onClick={() => onAnswer(true)}>
          {action}
        </button>
      </footer>
    </dialog>
  );
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}
