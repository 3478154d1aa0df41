import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import type { NodeTally } from "../../engine/host/protocol.ts";
import { formatCount } from "../kit/format.ts";
import { StateIcon } from "../kit/state.tsx";
import { changeView, useHover, useView } from "../view/store.ts";
import { isTerminal } from "./layout.ts";

export type TalliedNode = Node<{ tally: NodeTally | undefined }, "tallied">;

export function GraphNode({ id, data: { tally } }: NodeProps<TalliedNode>): ReactNode {
  const selected = useView((view) => view.node === id);
  const previewed = useHover((hover) => hover.node === id);
  const state = tally?.running ? "running" : (tally?.state ?? "pending");
  return (
    <>
      {/* Edges bring their own routes, but are drawn only between nodes that have handles. */}
      <Handle type="target" position={Position.Top} />
      <Handle type="source" position={Position.Bottom} />
      {isTerminal(id) ? (
        <span className="graph-terminal">{id.endsWith("start__") ? "start" : "end"}</span>
      ) : (
        <button
          className="graph-node nopan"
          data-state={state}
          data-previewed={previewed}
          aria-pressed={selected}
          aria-label={`${id}, ${state}, ${formatCount(tally?.runs ?? 0, "run")}`}
          title={`Show only the tasks and decisions of ${id}`}
          onClick={() => changeView({ node: selected ? null : id })}
        >
          <StateIcon state={state} />
          <span className="clip">{id}</span>
          {tally && <span className="muted">{formatCount(tally.runs)}×</span>}
        </button>
      )}
    </>
  );
}
