import { useState, type ReactNode } from "react";
import type { RunOverview, WorkDetail } from "../../../engine/host/protocol.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { isAttached } from "../../model/position.ts";
import { ResumeDialog } from "./resume-dialog.tsx";

/** For one bad result, which a resume would otherwise reuse. */
export function RerunButton({ run, work }: { run: RunOverview; work: WorkDetail }): ReactNode {
  const { exported } = useWorkspace();
  const [open, setOpen] = useState(false);
  const reusable = work.kind !== "block" && work.kind !== "service" && /done|failed/.test(work.state);
  const offered = reusable && !work.superseded && !exported && run.file !== null && !isAttached(run);
  return (
    <>
      {offered && (
        <button className="link" onClick={() => setOpen(true)}>
          Run again…
        </button>
      )}
      {open && <ResumeDialog run={run} rerun={work.uid} onClose={() => setOpen(false)} />}
    </>
  );
}
