import type { ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { Notices } from "../../panes/stepping/notices.tsx";
import { momentName, pausePlace } from "../../model/position.ts";
import { changeView, openRuns } from "../../model/view-store.ts";
import { isUnfinished, useRunClock, type Column } from "../../model/column.ts";
import { RunActions } from "./run-actions.tsx";
import { RunLimits } from "../../panes/stepping/limits.tsx";

export function RunHeader({ column }: { column: Column }): ReactNode {
  const { run, present, label } = column;
  const now = useRunClock(column, run.finished === null);
  const { done, failed } = run.tasks;
  const total = Object.values(run.tasks).reduce((sum, count) => sum + count);
  const names = [run.campaign, run.settings.integration, present.id].filter((name) => name && name !== label);
  const reading = run.progress < 1 && run.problem === null;
  // The moment of these figures. The scrubber may be ahead of it.
  const [, at] = run.id.split("/");
  const past = at !== undefined;
  // A fork's past lies before its start.
  const elapsed = (run.finished ?? now) - run.started;
  return (
    <>
      <header className="run-header">
        <h2 className="clip">{label}</h2>
        <span className="muted clip">
          {present.fork && <ForkLink id={present.id} fork={present.fork} />}
          {names.join(" · ")}
        </span>
        <RunActions id={present.id} column={column} />
        <p className="run-facts">
          <span role="status">
            <StateLabel
              state={present.problem ? "unreadable" : present.progress < 1 ? "reading" : present.status}
            />
          </span>
          {past && <strong className="warn">shown before {momentName(at)}</strong>}
          {!past && run.pause && <strong className="warn clip">{pausePlace(run.pause)}</strong>}
          {!past && run.controls.pausing && isUnfinished(run) && <strong className="warn">pausing…</strong>}
          <span className="run-elapsed">{formatDuration(elapsed < 0 ? null : elapsed)}</span>
          {(total > 0 || !run.imported) && (
            <span>
              {formatCount(done)} of {formatCount(total, "task")} done
            </span>
          )}
          {run.cache.hits > 0 && (
            <span>
              {formatCount(run.cache.hits)} cached, saving {formatDuration(run.cache.savedMs)}
            </span>
          )}
          {failed > 0 && <span className="bad">{formatCount(failed)} failed</span>}
          {run.cycle !== null && (
            <span>{isUnfinished(run) ? `cycle ${run.cycle}` : formatCount(run.cycle + 1, "cycle")}</span>
          )}
          {reading && <progress aria-label="Reading the journal" value={run.progress} />}
        </p>
        <RunLimits column={column} />
      </header>
      <Problem>{present.problem}</Problem>
      <Notices run={present} />
    </>
  );
}

function ForkLink({ id, fork }: { id: string; fork: NonNullable<Column["present"]["fork"]> }): ReactNode {
  const { parent, uid, step } = fork;
  const { data: present } = useQuery("presentRuns", [parent]);
  const from = uid ?? String(step);
  // The parent may have been deleted, or left out of an export.
  if (present?.length === 0) return `forked from ${parent} at ${momentName(from)} · `;
  const open = (): void => {
    openRuns([parent, id]);
    changeView({ from });
  };
  return (
    <>
      <button className="link" title={`Open it beside its parent, ${parent}`} onClick={open}>
        forked at {momentName(from)}
      </button>
      {" · "}
    </>
  );
}
