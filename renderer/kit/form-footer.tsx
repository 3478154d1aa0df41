import type { ReactNode } from "react";
import { Problem } from "./problem.tsx";

interface Props {
  /** The label of the button that submits. */
  action: string;
  disabled: boolean;
  error: string | null;
  onCancel: () => void;
}

/** The end of a dialog's form: why it was refused, and its two buttons. */
export function FormFooter({ action, disabled, error, onCancel }: Props): ReactNode {
  return (
    <>
      <Problem>{error}</Problem>
      <footer>
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
        <button className="button primary" disabled={disabled}>
          {action}
        </button>
      </footer>
    </>
  );
}
