import { Square, Trash2, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { host } from "../host/connection.ts";
import { useCommand } from "../host/use-command.ts";
import { Confirm } from "../kit/confirm.tsx";
import { Problem } from "../kit/problem.tsx";
import { closeRun } from "../view/store.ts";

export function RunActions({ id, live }: { id: string; live: boolean }): ReactNode {
  const [asking, setAsking] = useState(false);
  const { busy, error, perform } = useCommand();
  const onAnswer = (confirmed: boolean): void => {
    setAsking(false);
    if (confirmed) perform(() => host.delete(id).then(() => closeRun(id)));
  };
  return (
    <>
      <div className="run-actions">
        {live ? (
          <button
            key="cancel"
            className="button"
            disabled={busy}
            onClick={() => perform(() => host.cancel(id))}
          >
            <Square /> {busy ? "Cancelling…" : "Cancel"}
          </button>
        ) : (
          <button className="icon-button" aria-label="Delete" title="Delete" onClick={() => setAsking(true)}>
            <Trash2 />
          </button>
        )}
        <button className="icon-button" aria-label="Close" title="Close" onClick={() => closeRun(id)}>
          <X />
        </button>
      </div>
      <Problem>{error}</Problem>
      {asking && (
        <Confirm question={`Delete run ${id}?`} action="Delete run" onAnswer={onAnswer}>
          Its journal, values and output files go with it. This cannot be undone.
        </Confirm>
      )}
    </>
  );
}
