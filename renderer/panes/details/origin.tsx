import { useState, type ReactNode } from "react";
import type { WorkDetail } from "../../../engine/host/protocol.ts";
import { Decision } from "../decisions/decision.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { ForkDialog } from "../relaunch/fork-dialog.tsx";
import type { Column } from "../../model/column.ts";
import { changeView, selectWork } from "../../model/view-store.ts";
import { Field } from "../../widgets/field.tsx";

const RELATIONS = { inside: "Part of", follows: "Follows", guess: "May follow" };

/** Why this work was asked for: who owns it, the state that it came from, and the decision before it. */
export function Origin({ column, work }: { column: Column; work: WorkDetail }): ReactNode {
  const { run, present, side } = column;
  const { uid, kind, step, node } = work;
  const { exported } = useWorkspace();
  const { data: lineage } = useQuery("lineage", [column.momentId, uid]);
  const [forking, setForking] = useState(false);
  if (!lineage) return null;
  const { owners, decision } = lineage;
  return (
    <>
      <Field name="Asked by">
        <p className="trail">
          <span>{run.campaign}</span>
          {owners.map((owner) => (
            <span key={owner.uid}>
              <button className="link" title={owner.uid} onClick={() => selectWork(side, owner.uid)}>
                {owner.kind === "cycle" ? `cycle ${work.cycle}` : `${owner.kind} ${owner.name}`}
              </button>
            </span>
          ))}
        </p>
        <p className="detail-actions">
          {step !== null && (
            <button className="link" onClick={() => changeView({ at: String(step), tab: "state" })}>
              State before step {step}
              {node !== null && ` (${node})`}
            </button>
          )}
          {!exported && present.file !== null && (kind === "task" || kind === "block") && (
            <button className="link" onClick={() => setForking(true)}>
              Fork before this {kind}…
            </button>
          )}
        </p>
      </Field>
      {decision && (
        <Field name={RELATIONS[decision.relation]}>
          {decision.relation === "guess" && (
            <p className="muted">A guess: the record does not say which decision led to this {kind}.</p>
          )}
          <Decision {...{ column, decision }} />
        </Field>
      )}
      {forking && <ForkDialog run={present} at={uid} onClose={() => setForking(false)} />}
    </>
  );
}
