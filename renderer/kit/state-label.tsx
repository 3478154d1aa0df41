import {
  Ban,
  Check,
  CircleDashed,
  CirclePause,
  CornerDownRight,
  History,
  LoaderCircle,
  Recycle,
  TriangleAlert,
  Unplug,
  X,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { NodeState, RunEntry, WorkState } from "../../engine/host/protocol.ts";

export type AnyState = WorkState | NodeState | RunEntry["status"] | "fallback" | "reused" | "cached";

const LOOKS: Record<AnyState, [LucideIcon, "good" | "bad" | "warn" | "active" | "muted"]> = {
  pending: [CircleDashed, "muted"],
  reading: [CircleDashed, "muted"],
  running: [LoaderCircle, "active"],
  paused: [CirclePause, "warn"],
  waiting: [CirclePause, "warn"],
  done: [Check, "good"],
  reused: [History, "good"],
  cached: [Recycle, "good"],
  failed: [X, "bad"],
  cancelled: [Ban, "muted"],
  interrupted: [Unplug, "warn"],
  fallback: [CornerDownRight, "warn"],
  unreadable: [TriangleAlert, "bad"],
};

/** Each state has a shape of its own, so colour is never the only sign. */
export function StateIcon({ state }: { state: AnyState }): ReactNode {
  const [Icon, tone] = LOOKS[state];
  return <Icon className={state === "running" ? `${tone} spin` : tone} aria-hidden />;
}

export function StateLabel({
  state,
  children = state,
}: {
  state: AnyState;
  children?: ReactNode;
}): ReactNode {
  return (
    <span className={`state ${LOOKS[state][1]}`}>
      <StateIcon state={state} />
      {children}
    </span>
  );
}
