import type { ReactNode } from "react";
import type { WorkEntry } from "../../engine/host/protocol.ts";
import { State } from "../kit/state.tsx";

/** A failure that a resume took from the record is still shown as a failure. */
export function WorkStateLabel({ work: { state, reused } }: { work: WorkEntry }): ReactNode {
  return <State state={reused && state === "done" ? "reused" : state} />;
}
