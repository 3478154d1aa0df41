import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { NodeTally } from "../../../engine/host/protocol.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { StateIcon } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { isAttached } from "../../model/position.ts";
import { useControls } from "../../model/use-controls.ts";
import { changeView, useHover, useView } from "../../model/view-store.ts";

export function nodeName(id: string): string {
  return id.slice(id.lastIndexOf(":") + 1);
}

interface Props {
  column: Column;
  id: string;
  tally: NodeTally | undefined;
  roomy: boolean;
  /** Given for a folded subgraph. */
  onUnfold?: (() => void) | undefined;
}

export function GraphNode({ column, id, tally, roomy, onUnfold }: Props): ReactNode {
  const selected = useView((view) => view.node === id);
  const previewed = useHover((hover) => hover.node === id);
  const { pause } = column.run;
  const held =
    pause !== null &&
    pause.reason !== "failure" &&
    pause.nodes.some((node) => `${node}:`.startsWith(`${id}:`));
  const state = held
    ? pause.reason === "question"
      ? "waiting"
      : "paused"
    : tally?.running
      ? "running"
      : (tally?.state ?? "pending");
  const runs = formatCount(tally?.runs ?? 0, "run");
  const time = tally && tally.runs > tally.running ? formatDuration(tally.ms) : null;
  const facts = [runs, time, (tally?.running ?? 0) > 1 && `${tally?.running} at once`]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <BreakpointDot {...{ column, id }} />
      <button
        className="graph-node nopan"
        data-state={state}
        data-previewed={previewed}
        aria-pressed={selected}
        aria-label={`${id}, ${state}, ${runs}`}
        title={`${id}: ${facts}. Click to show only its tasks and decisions.`}
        onClick={() => changeView({ node: selected ? null : id })}
      >
        <StateIcon state={state} />
        <span className="clip">{nodeName(id)}</span>
        {roomy ? <small>{facts}</small> : tally && <span className="muted">{formatCount(tally.runs)}×</span>}
      </button>
      {onUnfold && (
        <button
          className="graph-unfold nopan"
          aria-label={`Unfold ${id}`}
          title={`Unfold ${id}`}
          onClick={onUnfold}
        >
          <ChevronRight />
        </button>
      )}
    </>
  );
}

export function Subgraph({ id, onFold }: { id: string; onFold: () => void }): ReactNode {
  return (
    <div className="graph-group">
      <button className="nopan" aria-label={`Fold ${id}`} title={`Fold ${id}`} onClick={onFold}>
        <ChevronDown /> <span className="clip">{nodeName(id)}</span>
      </button>
    </div>
  );
}

function BreakpointDot({ column: { present }, id }: { column: Column; id: string }): ReactNode {
  const { exported } = useWorkspace();
  const { controls, setBreakpoint } = useControls(present);
  if (exported || !isAttached(present)) return null;
  const breakpoint = controls.breakpoints.find(({ node }) => node === id);
  return (
    <button
      className="breakpoint-dot nopan"
      aria-label={`Breakpoint on ${id}`}
      aria-pressed={breakpoint !== undefined}
      data-conditional={Boolean(breakpoint?.condition)}
      title={breakpoint?.condition ? `Breaks when ${breakpoint.condition}` : `Break before ${id}`}
      onClick={() => setBreakpoint(id, breakpoint ? null : {})}
    />
  );
}
