import "@xyflow/react/dist/base.css";
import "./graph.css";
import { getViewportForBounds, ReactFlow, ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { Maximize } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import type { GraphDrawing, GraphView } from "../../engine/host/protocol.ts";
import { useQuery } from "../host/use-query.ts";
import { Empty } from "../kit/empty.tsx";
import { useSize } from "../kit/use-size.ts";
import type { Column } from "../runs/column.ts";
import { GraphEdge, type RoutedEdge } from "./graph-edge.tsx";
import { GraphNode, type TalliedNode } from "./graph-node.tsx";
import { layOut, sameEnds, withJumps } from "./layout.ts";

const NODE_TYPES = { tallied: GraphNode };
const EDGE_TYPES = { routed: GraphEdge };
const MIN_ZOOM = 0.1;

export function GraphPane({ column: { run, live, metrics } }: { column: Column }): ReactNode {
  const [chosen, setChosen] = useState<string | null>(null);
  const { data: view } = useQuery("graph", [run.id, chosen]);
  if (run.graphs.length === 0) {
    if (metrics.length > 0) return null;
    return (
      <Empty title={live ? "No graph so far" : "No graph"}>
        A graph is drawn when the campaign passes it to <code>runGraph</code>.
      </Empty>
    );
  }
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
      <ReactFlowProvider>{view && <Canvas view={view} id={run.id} />}</ReactFlowProvider>
    </div>
  );
}

function Canvas({ view, id }: { view: GraphView; id: string }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  const { setViewport } = useReactFlow();
  const [moved, setMoved] = useState(false);
  // By content, so that the layout stands still while the counts change.
  const drawing = JSON.stringify(withJumps(view));
  const layout = useMemo(() => layOut(JSON.parse(drawing) as GraphDrawing), [drawing]);
  const fit = useCallback(() => {
    if (width > 0) void setViewport(getViewportForBounds(layout.bounds, width, height, MIN_ZOOM, 1.2, "8px"));
  }, [layout, width, height, setViewport]);
  useEffect(() => {
    if (!moved) fit();
  }, [moved, fit]);

  const nodes = layout.nodes.map(({ id, x, y, width, height }): TalliedNode => ({
    id,
    width,
    height,
    type: "tallied",
    position: { x, y },
    measured: { width, height },
    data: { tally: view.nodes.find(({ node }) => node === id) },
  }));
  const edges = layout.edges.map(({ source, target, ...route }): RoutedEdge => {
    const taken = view.taken.find((edge) => sameEnds(edge, { source, target }));
    const ariaLabel = `${source} to ${target}, ${taken ? `taken ${taken.count}×` : "not taken"}`;
    return {
      id: JSON.stringify([source, target]),
      type: "routed",
      source,
      target,
      ariaLabel,
      data: { ...route, taken },
    };
  });
  return (
    <div ref={frame} className="graph-canvas">
      <ReactFlow
        {...{ id, nodes, edges }}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        minZoom={MIN_ZOOM}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        proOptions={{ hideAttribution: true }}
        onMove={(event) => event && setMoved(true)}
      />
      {moved && (
        <button
          className="icon-button"
          aria-label="Fit the graph"
          title="Fit the graph"
          onClick={() => setMoved(false)}
        >
          <Maximize />
        </button>
      )}
    </div>
  );
}
