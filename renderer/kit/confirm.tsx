import type { ReactNode } from "react";
import { Dialog } from "./dialog.tsx";

interface Props {
  question: string;
  /** The label of the button that goes ahead. */
  action: string;
  onAnswer: (confirmed: boolean) => void;
  children: ReactNode;
}

export function Confirm({ question, action, onAnswer, children }: Props): ReactNode {
  return (
    <Dialog label={question} onClose={() => onAnswer(false)}>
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
    </Dialog>
  );
}
