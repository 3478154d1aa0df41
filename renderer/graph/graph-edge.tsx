import type { Edge, EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import type { GraphView } from "../../engine/host/protocol.ts";
import { routePath, type Point } from "./layout.ts";

export type RoutedEdge = Edge<
  { points: Point[]; conditional: boolean; taken: GraphView["taken"][number] | undefined },
  "routed"
>;

export function GraphEdge({ data }: EdgeProps<RoutedEdge>): ReactNode {
  const [from, tip] = data?.points.slice(-2) ?? [];
  if (!data || !from || !tip) return null;
  const { points, conditional, taken } = data;
  const angle = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  return (
    <g className="graph-edge" data-taken={taken ? (taken.current ? "now" : "earlier") : "never"}>
      <path d={routePath(points)} strokeDasharray={conditional ? "4 3" : undefined} />
      <polygon points="0,0 -6,-3.5 -6,3.5" transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
    </g>
  );
}
