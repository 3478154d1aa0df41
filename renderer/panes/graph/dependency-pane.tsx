import type { ReactNode } from "react";
import type { Dependencies } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateIcon } from "../../kit/state-label.tsx";
import type { Column } from "../../model/column.ts";
import { searchTasks } from "../../model/task-search.ts";
import { selectWork } from "../../model/view-store.ts";
import { GraphCanvas } from "./canvas-on-demand.ts";
import { Legend, type LegendEntry } from "./legend.tsx";
import { nodeSizes, type Picture } from "./picture.ts";

/** Above this many, work is drawn one box to a name. */
const MAX_SINGLE = 24;

const RELATIONS: Record<Dependencies["edges"][number]["relation"], LegendEntry> = {
  feeds: ["passes its result", "solid", "now"],
  starts: ["starts", "dashed", "earlier"],
  precedes: ["then (order only)", "dotted", "earlier"],
};

/** The picture of a campaign that has no graph: which work needs which, started which, and came before which. */
export function DependencyPane({ column, roomy }: { column: Column; roomy: boolean }): ReactNode {
  const { data: view, error } = useQuery("dependencies", [column.momentId, roomy ? MAX_SINGLE : 0]);
  if (!view) return <Problem>{error}</Problem>;
  const { byName, omitted } = view;
  if (view.nodes.length === 0) {
    return (
      <Empty title={column.live ? "No graph and no tasks so far" : "No graph and no tasks"}>
        A graph is drawn when the campaign passes it to <code>runGraph</code>.
      </Empty>
    );
  }
  const textOf = ({ name, count, failed }: Dependencies["nodes"][number]): string =>
    roomy ? name : `${name}${count}${failed ? ` ${failed} failed` : ""}`;
  const sizeOf = nodeSizes(view.nodes.map(textOf), roomy);
  const nodes = view.nodes.map((node) => ({
    id: node.id,
    ...sizeOf(textOf(node)),
    content: <WorkNode {...{ column, node, byName, roomy }} />,
  }));
  const edges = view.edges.map(({ source, target, count, relation }): Picture["edges"][number] => {
    const counted = byName && relation !== "precedes";
    const [, line, taken] = RELATIONS[relation];
    return {
      source,
      target,
      line,
      taken,
      label: roomy && counted ? `${formatCount(count)}×` : null,
      description: `${source} ${relation} ${target}${counted ? `, ${count}×` : ""}`,
    };
  });
  const drawn = Object.entries(RELATIONS).filter(([one]) =>
    view.edges.some(({ relation }) => relation === one),
  );
  return (
    <div className="graph fill">
      <GraphCanvas {...{ nodes, edges, roomy }} />
      {drawn.length > 0 && <Legend entries={drawn.map(([, entry]) => entry)} />}
      {omitted > 0 && <p className="work-none muted">{formatCount(omitted, "more name")} did not fit.</p>}
    </div>
  );
}

interface NodeProps {
  column: Column;
  node: Dependencies["nodes"][number];
  byName: boolean;
  roomy: boolean;
}

function WorkNode({ column, node, byName, roomy }: NodeProps): ReactNode {
  const { id, name, count, state, failed, ms } = node;
  const which = byName ? `${formatCount(count)}×` : id;
  const facts = [which, formatDuration(ms), byName && failed > 0 && `${formatCount(failed)} failed`];
  return (
    <button
      className="graph-node nopan"
      data-state={state}
      aria-pressed={column.selected === id}
      aria-label={`${name}, ${state}, ${which}`}
      title={byName ? `List the work named ${name}` : undefined}
      onClick={() => (byName ? searchTasks(name) : selectWork(column.side, id))}
    >
      <StateIcon state={state} />
      <span className="clip">{name}</span>
      {roomy ? (
        <small>{facts.filter(Boolean).join(" · ")}</small>
      ) : (
        <span className="muted">
          {which}
          {failed > 0 && <span className="bad"> {formatCount(failed)} failed</span>}
        </span>
      )}
    </button>
  );
}
