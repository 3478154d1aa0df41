import "./decisions.css";
import type { ReactNode } from "react";
import type { DecisionEntry } from "../../engine/host/protocol.ts";
import { useQuery } from "../host/use-query.ts";
import { Empty } from "../kit/empty.tsx";
import { formatCount } from "../kit/format.ts";
import { Problem } from "../kit/problem.tsx";
import { State, type AnyState } from "../kit/state.tsx";
import { PAGE_ROWS, useListWindow, WindowedList } from "../kit/windowed-list.tsx";
import type { Column } from "../runs/column.ts";
import { ValueTree } from "../values/value-tree.tsx";

export function DecisionsPane({ column, node }: { column: Column; node: string | null }): ReactNode {
  const { run, live } = column;
  const window = useListWindow(live);
  const { data: page, error } = useQuery("decisions", [run.id, node, window.offset, PAGE_ROWS]);
  if (!page) return <Problem>{error}</Problem>;
  if (run.decisions === 0 && page.total === 0) {
    return (
      <Empty title={live ? "This run has recorded no decisions so far" : "This run recorded no decisions"}>
        Only <code>accept</code> records proposals, checks and dispositions. Checks written by hand leave no
        trace.
      </Empty>
    );
  }
  if (page.total === 0) return <Empty title={`No decision was made in ${node ?? "this run"}`} />;
  return (
    <WindowedList label="Decisions" {...{ page, window }} rowHeight={76}>
      {(decision) => <Decision key={decision.id} run={run.id} decision={decision} />}
    </WindowedList>
  );
}

function Decision({ run, decision }: { run: string; decision: DecisionEntry }): ReactNode {
  const { id, name, cycle, attempts, maxAttempts, fallback, failure } = decision;
  const [state, disposition] = dispositionOf(decision);
  const value = (attempt: number | null, preview: string): ReactNode => (
    <ValueTree {...{ run, preview }} source={{ of: "decision", id, attempt }} />
  );
  return (
    <article className="decision" aria-label={cycle === null ? name : `${name}, cycle ${cycle}`}>
      <header>
        <strong>accept {name}</strong>
        <span className="muted">
          {cycle !== null && `cycle ${cycle} · `}
          {attempts.length} of {formatCount(maxAttempts, "attempt")}
        </span>
        <State state={state}>{disposition}</State>
      </header>
      {attempts.map((attempt) => (
        <div key={attempt.span} className="proposal">
          <span className="muted">attempt {attempt.attempt}</span>
          {attempt.value === null ? (
            <em className="muted">no proposal</em>
          ) : (
            value(attempt.attempt, attempt.value)
          )}
          <p className="checks">
            {attempt.checks.map((check, position) => (
              <span key={position}>
                <State state={check.passed ? "done" : "failed"}>
                  {check.name} {check.passed ? "pass" : "fail"}
                  {check.reason && ":"}
                </State>{" "}
                {check.reason}
              </span>
            ))}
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

function dispositionOf({ disposition, failure, finished }: DecisionEntry): [AnyState, string] {
  if (disposition === "accepted") return ["done", "accepted"];
  if (disposition === "fallback") return ["fallback", "fallback"];
  if (disposition === "not_accepted") return ["failed", "not accepted"];
  if (failure !== null) return ["failed", "failed"];
  return finished === null ? ["running", "deciding"] : ["cancelled", "cut short"];
}
