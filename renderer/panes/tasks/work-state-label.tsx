import type { ReactNode } from "react";
import type { RunOverview, WorkEntry } from "../../../engine/host/protocol.ts";
import { isLeftWithSlurm } from "../cluster/jobs.tsx";
import { State } from "../../kit/state.tsx";

/** A failure that a resume took from the record is still shown as a failure. */
export function WorkStateLabel({ work, run }: { work: WorkEntry; run?: RunOverview }): ReactNode {
  const { state, reused } = work;
  if (run && isLeftWithSlurm(run, work)) return <State state="interrupted">in Slurm</State>;
  return <State state={reused && state === "done" ? "reused" : state} />;
}
