import type { ReactNode } from "react";
import type { RunOverview, WorkEntry } from "../../../engine/host/protocol.ts";
import { isLeftWithSlurm } from "../cluster/jobs.tsx";
import { StateLabel } from "../../kit/state-label.tsx";

/** A failure that a resume took from the record is still shown as a failure. */
export function WorkStateLabel({ work, run }: { work: WorkEntry; run: RunOverview }): ReactNode {
  const { state, reused } = work;
  if (isLeftWithSlurm(run, work)) return <StateLabel state="interrupted">in Slurm</StateLabel>;
  if (state === "done" && work.cache?.taken) return <StateLabel state="cached" />;
  return <StateLabel state={reused && state === "done" ? "reused" : state} />;
}
