import type { ReactNode } from "react";

interface Props {
  label: string;
  className?: string;
  /** Also called for Escape. */
  onClose: () => void;
  children: ReactNode;
}

/** Modal, and open for as long as it is rendered. */
export function Dialog({ label, className = "", onClose, children }: Props): ReactNode {
  return (
    <dialog className={`dialog ${className}`} aria-label={label} ref={showModal} onClose={onClose}>
      {children}
    </dialog>
  );
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  // The browser would focus the first thing that can take it, which may be a wrapper.
  dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
}
