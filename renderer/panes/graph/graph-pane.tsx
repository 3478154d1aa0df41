// A run's graph, or with none the dependencies of its work. A pane makes a `Picture`, and the canvas lays it out.
// The layout depends only on the nodes and edges, so it stands still while counts and states change.
import { useState, type ReactNode } from "react";
import type { GraphView } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { useParam } from "../../model/view-store.ts";
import { DependencyPane } from "./dependency-pane.tsx";
import { fold, isTerminal, subgraphsAround } from "./folding.ts";
import { GraphCanvas } from "./canvas-on-demand.ts";
import { nodeSizes, type Picture } from "./picture.ts";
import { GraphNode, nodeName, Subgraph } from "./graph-node.tsx";

const LINES = { plain: "solid", conditional: "dashed", jump: "dotted" } as const;
/** LangGraph allows no bar in a node's name. */
const BETWEEN = "|";

/** `roomy` is the graph as a view of its own, with times on the nodes and counts on the edges. */
export function GraphPane({ column, roomy = false }: { column: Column; roomy?: boolean }): ReactNode {
  const { run } = column;
  const [chosen, setChosen] = useState<string | null>(null);
  const { data: view, error } = useQuery("graph", run.graphs.length > 0 ? [column.momentId, chosen] : null);
  if (run.graphs.length === 0) return <DependencyPane {...{ column, roomy }} />;
  return (
    <div className="graph fill">
      {run.graphs.length > 1 && (
        <select
          aria-label="Graph"
          value={chosen ?? ""}
          onChange={(event) => setChosen(event.target.value || null)}
        >
          <option value="">The latest cycle’s graph</option>
          {run.graphs.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      )}
      <Problem>{error}</Problem>
      {view && <Drawing {...{ column, view, roomy }} />}
    </div>
  );
}

function Drawing({ column, view, roomy }: { column: Column; view: GraphView; roomy: boolean }): ReactNode {
  const [param, setParam] = useParam("folded");
  const folded = param?.split(BETWEEN) ?? [];
  const toggle = (id: string) => () =>
    setParam((folded.includes(id) ? folded.filter((other) => other !== id) : [...folded, id]).join(BETWEEN));
  const { nodes: ids, edges } = fold(view, folded);
  const sizeOf = nodeSizes(ids.filter((id) => !isTerminal(id)).map(nodeName), roomy);
  const parentOf = (id: string): string | undefined => subgraphsAround(id).at(-1);

  const groups = [...new Set(ids.flatMap(subgraphsAround))].map((id) => ({
    id,
    ...sizeOf(id),
    parent: parentOf(id),
    group: true,
    content: <Subgraph id={id} onFold={toggle(id)} />,
  }));
  const nodes = ids.map((id) => {
    const place = { id, parent: parentOf(id) };
    if (isTerminal(id)) {
      const content = <span className="graph-terminal">{id.endsWith("start__") ? "start" : "end"}</span>;
      return { ...place, width: 44, height: 16, content };
    }
    const tally = view.nodes.find(({ node }) => node === id);
    const onUnfold = folded.includes(id) ? toggle(id) : undefined;
    return {
      ...place,
      ...sizeOf(nodeName(id)),
      content: <GraphNode {...{ column, id, tally, roomy, onUnfold }} />,
    };
  });
  const lines = edges.map(({ source, target, kind, count, current }): Picture["edges"][number] => ({
    source,
    target,
    line: LINES[kind],
    taken: count === 0 ? "never" : current ? "now" : "earlier",
    label: roomy && count > 0 ? `${formatCount(count)}×` : null,
    description: `${source} to ${target}, ${count > 0 ? `taken ${count}×` : "not taken"}${kind === "jump" ? ", a jump" : ""}`,
  }));
  const busy = view.nodes.find(
    ({ node, running, state }) => ids.includes(node) && (running > 0 || state === "failed"),
  );
  const held = ids.find((id) => column.run.pause?.nodes.some((node) => `${node}:`.startsWith(`${id}:`)));
  return <GraphCanvas nodes={[...groups, ...nodes]} edges={lines} roomy={roomy} focus={held ?? busy?.node} />;
}
