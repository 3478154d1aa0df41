import type { ReactNode } from "react";
import { formatCount, formatDuration } from "../kit/format.ts";
import { Problem } from "../kit/problem.tsx";
import { State } from "../kit/state.tsx";
import { useNow } from "../kit/use-now.ts";
import { isUnfinished, type Column } from "./column.ts";
import { RunActions } from "./run-actions.tsx";

export function RunHeader({ column: { run, label, live } }: { column: Column }): ReactNode {
  const now = useNow(live);
  const { done, failed } = run.tasks;
  const total = Object.values(run.tasks).reduce((sum, count) => sum + count);
  const names = [run.campaign, run.settings.integration, run.id].filter((name) => name && name !== label);
  const reading = isUnfinished(run) && !live && run.problem === null;
  const end = live ? now : run.finished;
  return (
    <>
      <header className="run-header">
        <h2 className="clip">{label}</h2>
        <span className="muted clip">{names.join(" · ")}</span>
        <RunActions id={run.id} live={isUnfinished(run) && run.problem === null} />
        <p className="run-facts">
          <span role="status">
            <State state={run.problem ? "unreadable" : reading ? "reading" : run.status} />
          </span>
          <span>{formatDuration(end === null ? null : end - run.started)}</span>
          <span>
            {formatCount(done)} of {formatCount(total, "task")} done
          </span>
          {failed > 0 && <span className="bad">{formatCount(failed)} failed</span>}
          {run.cycle !== null && (
            <span>{live ? `cycle ${run.cycle}` : formatCount(run.cycle + 1, "cycle")}</span>
          )}
          {reading && <progress aria-label="Reading the journal" value={run.progress} />}
        </p>
      </header>
      <Problem>{run.problem}</Problem>
    </>
  );
}
