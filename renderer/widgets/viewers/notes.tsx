import type { ReactNode } from "react";

/** What a parser inferred or left out. */
export function Notes({ notes }: { notes: string[] }): ReactNode {
  return (
    notes.length > 0 && (
      <p className="viewer-notes" role="note">
        {notes.join(" ")}
      </p>
    )
  );
}
