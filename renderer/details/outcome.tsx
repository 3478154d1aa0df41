import type { ReactNode } from "react";
import { Empty } from "../kit/empty.tsx";
import { isUnfinished, type Column } from "../runs/column.ts";
import { ErrorView } from "../values/error-view.tsx";
import { ValueTree } from "../values/value-tree.tsx";
import { Field, WorkLink } from "./field.tsx";

export function Outcome({ column: { run, side } }: { column: Column }): ReactNode {
  if (isUnfinished(run)) return <Empty title="No result yet">It is shown here when the run has ended.</Empty>;
  if (run.status === "cancelled")
    return <Empty title="The run was cancelled">Its finished work is kept.</Empty>;
  if (run.status === "interrupted") {
    return (
      <Empty title="The run was interrupted">
        Its process ended before it did. Its finished work is kept.
      </Empty>
    );
  }
  return (
    <div className="detail">
      {run.error ? (
        <ErrorView error={run.error} />
      ) : (
        <ValueTree run={run.id} source={{ of: "run", part: "result" }} />
      )}
      {run.causes.length > 0 && (
        <Field name="Failed in">
          {run.causes.map(({ uid, name }) => (
            <p key={uid}>
              <WorkLink side={side} uid={uid} /> {name}
            </p>
          ))}
        </Field>
      )}
    </div>
  );
}
