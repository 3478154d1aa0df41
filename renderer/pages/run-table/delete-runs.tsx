import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { Confirm } from "../../kit/confirm.tsx";
import { formatCount } from "../../kit/format.ts";

const MAX_NAMED = 8;

interface Props {
  /** Only those that are listed: a run that the filter hides is not deleted. */
  picked: RunTableRow[];
  busy: boolean;
  onDelete: (ids: string[]) => void;
}

export function DeleteRuns({ picked, busy, onDelete }: Props): ReactNode {
  // The table goes on changing, and what is deleted must be what was asked about.
  const [asked, setAsked] = useState<RunTableRow[] | null>(null);
  const onAnswer = (confirmed: boolean): void => {
    setAsked(null);
    if (confirmed && asked) onDelete(asked.map(({ id }) => id));
  };
  // Not `disabled`, which would take the focus away once the runs are gone.
  const idle = picked.length === 0 || busy;
  const amount = formatCount(asked?.length ?? 0, "run");
  return (
    <>
      <button
        className="button"
        aria-disabled={idle}
        title="Delete the picked runs"
        onClick={() => idle || setAsked(picked)}
      >
        <Trash2 /> {busy ? "Deleting…" : "Delete"}
      </button>
      {asked && (
        <Confirm question={`Delete ${amount}?`} action={`Delete ${amount}`} onAnswer={onAnswer}>
          {described(asked)}
          <br />
          <br />
          Their journals, values, files and scratch folders go with them, and jobs left with Slurm are
          cancelled. A fork keeps its results, but not the attempts&apos; folders that it shows from them.
          This cannot be undone.
        </Confirm>
      )}
    </>
  );
}

function described(runs: RunTableRow[]): string {
  const names = runs.slice(0, MAX_NAMED).map(({ id, labels }) => labels.name || id);
  const more = runs.length > MAX_NAMED ? ` and ${formatCount(runs.length - MAX_NAMED)} more` : "";
  const counts = [...new Set(runs.map(({ status }) => status))].map(
    (status) => `${formatCount(runs.filter((run) => run.status === status).length)} ${status}`,
  );
  return `${names.join(", ")}${more} (${counts.join(", ")}).`;
}
