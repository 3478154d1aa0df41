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

function showModal(dialog: HTMLDialogElement): () => void {
  const opener = document.activeElement as HTMLElement | null;
  dialog.showModal();
  // The browser would focus the first thing that can take it, which may be a wrapper.
  dialog.querySelector<HTMLElement>("[data-autofocus]")?.focus();
  // It gives the focus back when a dialog is closed, but not when one is removed.
  return () =>
    queueMicrotask(() => {
      if (document.activeElement === document.body) opener?.focus();
    });
}
