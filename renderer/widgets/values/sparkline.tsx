import type { ReactNode } from "react";
import type { MetricSeries } from "../../../engine/host/protocol.ts";
import { digitsToTell, formatNumber } from "../../kit/format.ts";

/** Numbers by their position. NaN and the infinities break the line, and get a tick at the bottom. */
export function Sparkline({ points }: { points: MetricSeries["points"] }): ReactNode {
  const finite = points.flatMap(([, value]) => (typeof value === "number" ? value : []));
  if (finite.length === 0) return null;
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  const x = (position: number): number => 2 + (96 * position) / (points.at(-1)?.[0] || 1);
  // Halved, since the whole range may be more than a number can hold.
  const half = high / 2 - low / 2;
  const y = (value: number): number => (half === 0 ? 50 : 88 - 76 * ((value / 2 - low / 2) / half));
  const line = points.map(([position, value], n) => {
    if (typeof value !== "number") return "";
    return `${typeof points[n - 1]?.[1] === "number" ? "L" : "M"}${x(position)},${y(value)}h0`;
  });
  const gaps = points.map(([position, value]) =>
    typeof value === "number" ? "" : `M${x(position)},100v-16`,
  );
  const range = [low, high].map((end, _, ends) => formatNumber(end, digitsToTell(ends))).join(" to ");
  return (
    <div className="sparkline">
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`A plot of the numbers, from ${range}`}
      >
        <path d={line.join("")} />
        <path d={gaps.join("")} />
      </svg>
      {range}
    </div>
  );
}
