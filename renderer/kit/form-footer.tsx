import type { ReactNode } from "react";
import { Problem } from "./problem.tsx";

interface Props {
  /** The label of the button that submits. */
  action: string;
  busy: boolean;
  error: string | null;
  onCancel: () => void;
}

/** The end of a dialog's form: why it was refused, and its two buttons. */
export function FormFooter({ action, busy, error, onCancel }: Props): ReactNode {
  return (
    <>
      <Problem>{error}</Problem>
      <footer>
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
        <button className="button primary" disabled={busy}>
          {action}
        </button>
      </footer>
    </>
  );
}
