import "./decisions.css";
import type { ReactNode } from "react";
import type { DecisionEntry } from "../../../engine/host/protocol.ts";
import { WorkLink } from "../../widgets/field.tsx";
import { formatCount } from "../../kit/format.ts";
import { StateLabel, type AnyState } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { Changes } from "../state/changes.tsx";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { selectWork } from "../../model/view-store.ts";

export function Decision({ column, decision }: { column: Column; decision: DecisionEntry }): ReactNode {
  const { id, name, cycle, attempts, maxAttempts, fallback, failure } = decision;
  const [state, disposition] = dispositionOf(decision);
  const value = (attempt: number | null, preview: string): ReactNode => (
    <ValueTree run={column.run.id} preview={preview} source={{ of: "decision", id, attempt }} />
  );
  return (
    <article className="decision" aria-label={cycle === null ? name : `${name}, cycle ${cycle}`}>
      <header>
        <strong>accept {name}</strong>
        <span className="muted">
          {cycle !== null && `cycle ${cycle} · `}
          {attempts.length} of {formatCount(maxAttempts, "attempt")}
        </span>
        <StateLabel state={state}>{disposition}</StateLabel>
      </header>
      {attempts.map((attempt) => (
        <div key={attempt.span} className="proposal">
          <AttemptLabel side={column.side} attempt={attempt} />
          {attempt.value === null ? (
            <em className="muted">{column.run.imported ? "not in the trace" : "no proposal"}</em>
          ) : (
            value(attempt.attempt, attempt.value)
          )}
          {attempt.changes.length > 0 && (
            <>
              <span className="muted">differs in</span>
              <Changes changes={attempt.changes} />
            </>
          )}
          <p className="checks">
            {attempt.checks.map((check, position) => (
              <span key={position}>
                <StateLabel state={check.passed ? "done" : "failed"}>
                  {check.name} {check.passed ? "pass" : "fail"}
                  {check.reason && ":"}
                </StateLabel>{" "}
                {check.reason}
              </span>
            ))}
            {attempt.tasks.length > 1 && (
              <span className="proposal-tasks muted">
                made by
                {attempt.tasks.map((uid) => (
                  <WorkLink key={uid} side={column.side} uid={uid} />
                ))}
              </span>
            )}
          </p>
        </div>
      ))}
      {fallback !== null && (
        <div className="proposal">
          <span className="muted">fallback</span>
          {value(null, fallback)}
        </div>
      )}
      {failure !== null && <p className="bad">{failure}</p>}
    </article>
  );
}

/** Leads to the task that made the proposal, whose arguments show what a re-ask was told. */
function AttemptLabel({
  side,
  attempt: { attempt, tasks },
}: {
  side: number;
  attempt: DecisionEntry["attempts"][number];
}): ReactNode {
  const task = tasks.at(-1);
  if (task === undefined) return <span className="muted">attempt {attempt}</span>;
  return (
    <button className="link" title={`Show what ${task} was asked`} onClick={() => selectWork(side, task)}>
      attempt {attempt}
    </button>
  );
}

function dispositionOf({ disposition, failure, finished }: DecisionEntry): [AnyState, string] {
  if (disposition === "accepted") return ["done", "accepted"];
  if (disposition === "fallback") return ["fallback", "fallback"];
  if (disposition === "not_accepted") return ["failed", "not accepted"];
  if (failure !== null) return ["failed", "failed"];
  return finished === null ? ["running", "deciding"] : ["cancelled", "cut short"];
}
