import type { Edge, EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import { routePath, type Point } from "./layout.ts";
import type { EdgeLook } from "./picture.ts";

export type RoutedEdge = Edge<EdgeLook & { points: Point[] }, "routed">;

export function GraphEdge({ data }: EdgeProps<RoutedEdge>): ReactNode {
  const [from, tip] = data?.points.slice(-2) ?? [];
  if (!data || !from || !tip) return null;
  const { points, line, taken, label } = data;
  const angle = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  const middle = points[Math.floor((points.length - 1) / 2)] ?? from;
  return (
    <g className="graph-edge" data-line={line} data-taken={taken}>
      <path d={routePath(points)} />
      <polygon points="0,0 -6,-3.5 -6,3.5" transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
      {label !== null && (
        <text x={middle.x + 6} y={middle.y + 2}>
          {label}
        </text>
      )}
    </g>
  );
}
