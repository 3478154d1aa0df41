import {
  Handle,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { LocateFixed, Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useId, useMemo, useRef, useState, type ReactNode } from "react";
import { useSize } from "../../kit/use-size.ts";
import { GraphEdge, type RoutedEdge } from "./graph-edge.tsx";
import { layOut, type Outline } from "./layout.ts";
import type { Picture } from "./picture.ts";
import { MIN_ZOOM, viewportFor } from "./viewport.ts";

type BoxNode = Node<{ content: ReactNode }, "box">;

const NODE_TYPES = { box: Box };
const EDGE_TYPES = { routed: GraphEdge };

/** Lays a picture out, and keeps it in view until the user moves it. */
export function GraphCanvas(picture: Picture): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...picture} />
    </ReactFlowProvider>
  );
}

function Canvas(picture: Picture): ReactNode {
  const id = useId();
  const container = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(container);
  const { setViewport, zoomIn, zoomOut } = useReactFlow();
  const [mode, setMode] = useState<"following" | "whole" | "moved">("following");
  const [tabbed, setTabbed] = useState<string>();
  // Between two steps no node is at work, and the view stays where it was.
  const [followed, setFollowed] = useState(picture.focus);
  if (picture.focus !== undefined && picture.focus !== followed) setFollowed(picture.focus);
  // By content, so that the layout stands still while the counts change.
  const outline = JSON.stringify({
    nodes: picture.nodes.map(({ content, ...box }) => box),
    edges: picture.edges.map(({ source, target }) => ({ source, target })),
    roomy: picture.roomy,
  });
  const { boxes, routes, bounds } = useMemo(() => layOut(JSON.parse(outline) as Outline), [outline]);
  const wanted = picture.nodes.findIndex((node) => node.id === (tabbed ?? followed));
  const focus = boxes[wanted] ?? boxes[picture.nodes.findIndex(({ group }) => !group)];
  const fits = viewportFor(bounds, { width, height }, focus).whole;
  const large = picture.roomy || !fits;
  const { x, y, zoom } = viewportFor(bounds, { width, height }, mode === "whole" ? undefined : focus);
  useEffect(() => {
    if (mode !== "moved" && width > 0) void setViewport({ x, y, zoom });
  }, [mode, width, x, y, zoom, setViewport]);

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
  const tool = (label: string, icon: ReactNode, next: typeof mode, zoom?: () => unknown): ReactNode => (
    <button
      className="icon-button"
      aria-label={label}
      title={label}
      onClick={() => {
        setMode(next);
        zoom?.();
      }}
    >
      {icon}
    </button>
  );
  return (
    <div
      ref={container}
      className="graph-canvas"
      onKeyUp={({ key, target }) =>
        key === "Tab" && setTabbed((target as Element).closest<HTMLElement>("[data-id]")?.dataset.id)
      }
      onBlur={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget) || setTabbed(undefined)
      }
    >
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
        onMove={(event) => event && setMode("moved")}
      />
      <div className="graph-tools">
        {large && tool("Zoom in", <Plus />, "moved", zoomIn)}
        {large && tool("Zoom out", <Minus />, "moved", zoomOut)}
        {(large || mode === "moved") && tool("Fit the graph", <Maximize />, "whole")}
        {!fits && mode !== "following" && tool("Follow the run", <LocateFixed />, "following")}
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
