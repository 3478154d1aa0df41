import type { ReactNode } from "react";
import { Empty } from "../kit/empty.tsx";
import { isUnfinished, type Column } from "../runs/column.ts";
import { ValueTree } from "../values/value-tree.tsx";
import { RootCause } from "./root-cause.tsx";

export function Outcome({ column }: { column: Column }): ReactNode {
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
  if (run.error) return <RootCause column={column} error={run.error} />;
  return (
    <div className="detail">
      <ValueTree run={run.id} source={{ of: "run", part: "result" }} version={String(run.finished)} />
    </div>
  );
}
