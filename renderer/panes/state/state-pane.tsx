// A graph's state, and its agents' states, at the moment that is shown. Only the present of a paused run can be
// edited.
import { Pencil } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { Field } from "../../widgets/field.tsx";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatTime } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { control } from "../../model/command-span.ts";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { Changes } from "./changes.tsx";
import { StateInputs } from "./state-inputs.tsx";
import { StoreItems } from "./store-items.tsx";
import { stateChanges } from "../../model/typed-json.ts";

export function StatePane({ column: { run, momentId, live } }: { column: Column }): ReactNode {
  const { exported } = useWorkspace();
  const { data: view, error } = useQuery("state", [momentId]);
  /** The step before which the editor was opened. It closes when the run moves on. */
  const [editing, setEditing] = useState<number | null>(null);
  if (view === undefined) return <Problem>{error}</Problem>;
  if (view === null) return <Empty title="No state yet">It is shown from the graph’s first step on.</Empty>;

  const { step, part, last, edits, notes, untracked } = view;
  const editable = live && !exported && run.pause?.editable === true && run.finished === null;
  if (editable && editing === step)
    return <StateEditor run={run} step={step} onClose={() => setEditing(null)} />;
  return (
    <div className="detail">
      <header>
        <h3>
          State {part} step {step}
        </h3>
        {editable && (
          <button className="button" onClick={() => setEditing(step)}>
            <Pencil /> Edit
          </button>
        )}
      </header>
      <Notes notes={[...notes, ...edits.flatMap((edit) => (edit.step === step ? edit.notes : []))]} />
      <div role="group" aria-label="Values">
        {/* Of `view.run`, since the view can be a moment behind the column. */}
        <ValueTree run={view.run} source={{ of: "step", step, part }} version={String(edits.length)} />
      </div>
      {untracked.length > 0 && (
        <p className="muted">Untracked, and so not recorded: {untracked.join(", ")}</p>
      )}
      {last && (
        <Field name="Last step">
          <p>
            Step {last.step} ({last.nodes.join(", ")}) changed
            {last.changes.length === 0 && " nothing in the state"}
          </p>
          <Changes changes={last.changes} />
        </Field>
      )}
      <StoreItems run={run.id} momentId={momentId} />
      {edits.length > 0 && (
        <Field name="Edits">
          {edits.map((edit) => (
            <div key={`${edit.at} ${edit.step}`}>
              <p>
                <span className="muted">
                  {formatTime(edit.at)}, before step {edit.step}:
                </span>{" "}
                <code>{edit.values}</code>
              </p>
              {edit.step !== step && <Notes notes={edit.notes} />}
            </div>
          ))}
        </Field>
      )}
    </div>
  );
}

function Notes({ notes }: { notes: string[] }): ReactNode {
  return notes.map((note) => (
    <p key={note} className="warn state-note">
      {note}
    </p>
  ));
}

function StateEditor({
  run,
  step,
  onClose,
}: {
  run: RunOverview;
  step: number;
  onClose: () => void;
}): ReactNode {
  const { data: fields = [] } = useQuery("stateFields", [run.id]);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    perform(async () => {
      const state = stateChanges(fields, typed);
      if (Object.keys(state).length > 0) await control(run, { type: "edit", state });
      onClose();
    });
  };
  return (
    <form className="detail state-editor" aria-label="State editor" onSubmit={onSubmit}>
      <header>
        <h3>Edit the state before step {step}</h3>
        <button type="button" className="button" onClick={onClose}>
          Discard
        </button>
        <button className="button primary" disabled={busy}>
          Apply
        </button>
      </header>
      <Problem>{error}</Problem>
      <StateInputs {...{ fields, typed }} onChange={setTyped} />
    </form>
  );
}
