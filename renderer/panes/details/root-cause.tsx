import type { ReactNode } from "react";
import type { ErrorSummary, WorkEntry } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { ErrorView } from "../../widgets/values/error-view.tsx";
import { Field, WorkLink } from "../../widgets/field.tsx";
import { WorkDetails } from "./work-details.tsx";

/** Why a run failed: the first work that failed of itself, and what went down with it. */
export function RootCause({ column, error }: { column: Column; error: ErrorSummary }): ReactNode {
  const { run, side } = column;
  const { data: failure, error: problem } = useQuery("failure", [column.momentId]);
  if (!failure) return <Problem>{problem}</Problem>;
  const { lost } = failure;
  const [root, ...others] = failure.roots;
  const rootError = root?.history.at(-1)?.error;
  // The root's own error is on show already, so the run's is cut where it comes to that.
  const above = (link: ErrorSummary | null): ErrorSummary | null =>
    link === null || (link.name === rootError?.name && link.message.startsWith(rootError.message))
      ? null
      : { ...link, cause: above(link.cause) };
  const ending = root && above(error);
  const list = (rows: WorkEntry[]): ReactNode =>
    rows.map(({ uid, name, state }) => (
      <p key={uid}>
        <WorkLink side={side} uid={uid} /> {name} <StateLabel state={state} />
      </p>
    ));
  return (
    <>
      {root && <WorkDetails key={root.uid} column={column} uid={root.uid} />}
      <div className={root ? "detail failure-rest" : "detail"}>
        {!root && <ErrorView error={error} run={run.id} />}
        {others.length > 0 && <Field name="Also failed">{list(others)}</Field>}
        <Field name="Lost">
          {list(lost.rows)}
          {lost.total > lost.rows.length && <p>and {formatCount(lost.total - lost.rows.length)} more</p>}
          <p className="muted">
            {lost.total === 0 && "No other work failed or was cut short because of it. "}
            {run.tasks.done > 0 && `A resume reuses the ${formatCount(run.tasks.done, "finished task")}.`}
          </p>
        </Field>
        {ending && (
          <Field name="Ended with">
            <ErrorView error={ending} />
          </Field>
        )}
      </div>
    </>
  );
}
