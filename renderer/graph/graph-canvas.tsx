import "@xyflow/react/dist/base.css";
import "./graph.css";
import {
  getViewportForBounds,
  Handle,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useId, useMemo, useRef, useState, type ReactNode } from "react";
import { useSize } from "../kit/use-size.ts";
import { GraphEdge, type EdgeLook, type RoutedEdge } from "./graph-edge.tsx";
import { layOut, type Outline } from "./layout.ts";

export interface Picture {
  nodes: (Outline["nodes"][number] & { content: ReactNode })[];
  edges: (Outline["edges"][number] & EdgeLook & { description: string })[];
  roomy: boolean;
}

type BoxNode = Node<{ content: ReactNode }, "box">;

const NODE_TYPES = { box: Box };
const EDGE_TYPES = { routed: GraphEdge };
const MIN_ZOOM = 0.1;

/** Lays a picture out, and keeps it fitted to the pane until the user moves it. */
export function GraphCanvas(picture: Picture): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...picture} />
    </ReactFlowProvider>
  );
}

function Canvas(picture: Picture): ReactNode {
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  const { setViewport, zoomIn, zoomOut } = useReactFlow();
  const [moved, setMoved] = useState(false);
  // By content, so that the layout stands still while the counts change.
  const outline = JSON.stringify({
    nodes: picture.nodes.map(({ content, ...box }) => box),
    edges: picture.edges.map(({ source, target }) => ({ source, target })),
    roomy: picture.roomy,
  });
  const { boxes, routes, bounds } = useMemo(() => layOut(JSON.parse(outline) as Outline), [outline]);
  useEffect(() => {
    if (!moved && width > 0)
      void setViewport(getViewportForBounds(bounds, width, height, MIN_ZOOM, 1.2, "8px"));
  }, [moved, bounds, width, height, setViewport]);

  const nodes = picture.nodes.map(({ id, content, group }, position): BoxNode => {
    const { x = 0, y = 0, ...size } = boxes[position] ?? {};
    return {
      id,
      type: "box",
      position: { x, y },
      ...size,
      measured: size,
      zIndex: group ? -1 : 0,
      data: { content },
    };
  });
  const edges = picture.edges.map(({ source, target, description, ...look }, position): RoutedEdge => ({
    id: JSON.stringify([source, target]),
    type: "routed",
    source,
    target,
    ariaLabel: description,
    data: { ...look, points: routes[position] ?? [] },
  }));
  const tool = (label: string, icon: ReactNode, zoom?: () => unknown): ReactNode => (
    <button
      className="icon-button"
      aria-label={label}
      title={label}
      onClick={() => {
        setMoved(zoom !== undefined);
        zoom?.();
      }}
    >
      {icon}
    </button>
  );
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
        panActivationKeyCode={null}
        proOptions={{ hideAttribution: true }}
        onMove={(event) => event && setMoved(true)}
      />
      <div className="graph-tools">
        {picture.roomy && tool("Zoom in", <Plus />, zoomIn)}
        {picture.roomy && tool("Zoom out", <Minus />, zoomOut)}
        {(picture.roomy || moved) && tool("Fit the graph", <Maximize />)}
      </div>
    </div>
  );
}

function Box({ data }: NodeProps<BoxNode>): ReactNode {
  return (
    <>
      {/* Edges bring their own routes, but are drawn only between nodes that have handles. */}
      <Handle type="target" position={Position.Top} />
      <Handle type="source" position={Position.Bottom} />
      {data.content}
    </>
  );
}

/** One size for all of a picture's nodes, wide enough for the longest name. */
export function nodeSize(names: string[], roomy: boolean): { width: number; height: number } {
  const longest = Math.max(roomy ? 18 : 8, ...names.map((name) => name.length));
  return { width: 60 + 6.4 * Math.min(longest, 30), height: roomy ? 42 : 26 };
}
