import type { ReactNode } from "react";
import { Empty } from "../../kit/empty.tsx";
import { formatTime } from "../../kit/format.ts";
import { isUnfinished, type Column } from "../../model/column.ts";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { Field } from "../../widgets/field.tsx";
import { SpanDetails } from "../spans/span-details.tsx";
import { RootCause } from "./root-cause.tsx";

export function Outcome({ column }: { column: Column }): ReactNode {
  const { id, earlierResults } = column.run;
  const earlier = earlierResults.map(({ finished, settings }, index) => (
    <Field key={finished} name="Earlier result">
      <ValueTree run={id} source={{ of: "earlier result", index }} version={String(finished)} />
      <p className="muted">
        {[formatTime(finished), ...Object.entries(settings).map((pair) => pair.join(" "))].join(" · ")}
      </p>
    </Field>
  ));
  if (column.run.imported === "trace" && column.run.status !== "failed")
    return <TraceOutcome column={column} />;
  const done = column.run.status === "done";
  return (
    <>
      {!done && <NoResult column={column} />}
      {(done || earlier.length > 0) && (
        <div className="detail">
          {done && (
            <ValueTree
              run={id}
              source={{ of: "run", part: "result" }}
              version={String(column.run.finished)}
            />
          )}
          {earlier.toReversed()}
        </div>
      )}
    </>
  );
}

/** A trace holds no result and cannot be resumed, so this shows the run's own span, with its tokens. */
function TraceOutcome({ column }: { column: Column }): ReactNode {
  const { status } = column.run;
  if (status === "done") return <SpanDetails column={column} id="run" />;
  if (status === "cancelled") return <Empty title="The traced run was cancelled" />;
  return (
    <Empty title="The trace’s end is missing">
      Its top span has not come, or had not ended. Spans that are imported or received later join this run.
    </Empty>
  );
}

function NoResult({ column }: { column: Column }): ReactNode {
  const { run } = column;
  if (isUnfinished(run)) return <Empty title="No result yet">It is shown here when the run has ended.</Empty>;
  if (run.status === "cancelled")
    return (
      <Empty title="The run was cancelled">Its finished work is kept, and a resume goes on from there.</Empty>
    );
  if (run.status === "interrupted") {
    return (
      <Empty title="The run was interrupted">
        Its process ended before it did. Its finished work is kept, and a resume goes on from there.
      </Empty>
    );
  }
  if (run.error?.name === "ReplayStopped")
    return <Empty title="The resume stopped at a change">Its finished work is kept.</Empty>;
  return run.error && <RootCause column={column} error={run.error} />;
}
