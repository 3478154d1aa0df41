import { useState, type FormEvent, type ReactNode } from "react";
import type { LimitName, RunOverview } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { FormFooter } from "../../kit/form-footer.tsx";
import { Problem } from "../../kit/problem.tsx";
import { useWindowCommands } from "../../kit/window-commands.ts";
import type { Column } from "../../model/column.ts";
import { control } from "../../model/command-span.ts";
import { isAttached } from "../../model/position.ts";
import { LimitFields, typedLimits, type LimitEdits } from "../../widgets/settings/limit-fields.tsx";
import { Meters } from "./meters.tsx";

/** A run's meters, and the way to change its limits while it has a process. */
export function RunLimits({ column: { present, label } }: { column: Column }): ReactNode {
  const { exported } = useWorkspace();
  const [editing, setEditing] = useState(false);
  const offered = !exported && isAttached(present);
  const edit = (): void => setEditing(true);
  useWindowCommands(
    offered ? [{ group: "Stepping", title: `Change the limits of ${label}`, run: edit }] : [],
  );
  return (
    <>
      {/* Meters are recorded only now and then, so those of a past step could be wrong. */}
      <Meters run={present}>
        {offered && (
          <button className="link" onClick={edit}>
            Change limits…
          </button>
        )}
      </Meters>
      {editing && offered && <LimitsDialog run={present} onClose={() => setEditing(false)} />}
    </>
  );
}

function LimitsDialog({ run, onClose }: { run: RunOverview; onClose: () => void }): ReactNode {
  const { fields, onSubmit, busy, error } = useLimitsForm(run, undefined, onClose);
  return (
    <Dialog label={`Limits of ${run.id}`} className="limits" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <h2>Limits</h2>
        <p className="muted">Each counts all that the run has used so far.</p>
        <div className="limit-grid">{fields}</div>
        <FormFooter action="Set limits" disabled={busy} error={error} onCancel={onClose} />
      </form>
    </Dialog>
  );
}

/** For a run that is paused at a limit, whether or not it still has a process. */
export function LimitNotice({ run }: { run: RunOverview }): ReactNode {
  const { exported } = useWorkspace();
  const { limit, detail } = run.pause ?? {};
  const { fields, onSubmit, busy, error, edited } = useLimitsForm(run, limit?.names);
  return (
    <section className="notice" aria-label="Limit">
      <strong>{detail}</strong> {limit?.unpriced && "Add its price there, or empty the limit."}
      {!exported && (
        <form className="notice-actions limit-actions" onSubmit={onSubmit}>
          {fields}
          <button className="button primary" disabled={busy || !(edited || limit?.unpriced)}>
            {limit?.unpriced ? "Go on" : "Raise and go on"}
          </button>
        </form>
      )}
      <Problem>{error}</Problem>
    </section>
  );
}

interface LimitsForm {
  fields: ReactNode;
  edited: boolean;
  busy: boolean;
  error: string | null;
  onSubmit: (event: FormEvent) => void;
}

function useLimitsForm(run: RunOverview, names: LimitName[] | undefined, onDone?: () => void): LimitsForm {
  const [edits, setEdits] = useState<LimitEdits>({});
  const { busy, error, perform } = useHostCommand();
  return {
    fields: <LimitFields names={names} limits={run.limits} edits={edits} onChange={setEdits} />,
    edited: Object.keys(edits).length > 0,
    busy,
    error,
    onSubmit(event) {
      event.preventDefault();
      perform(() => control(run, { type: "limits", limits: typedLimits(edits) }).then(onDone));
    },
  };
}
