import "./metrics.css";
import * as Plot from "@observablehq/plot";
import { useEffect, useRef, type ReactNode } from "react";
import type { MetricSeries } from "../../engine/host/protocol.ts";
import { Empty } from "../kit/empty.tsx";
import { formatCount, formatNumber } from "../kit/format.ts";
import { useSize, type Size } from "../kit/use-size.ts";
import type { Column } from "../runs/column.ts";
import { decades, sharedScales } from "./scales.ts";

const MOST_DOTS = 60;

export function MetricsPane({ column, other }: { column: Column; other: Column | undefined }): ReactNode {
  if (column.metrics.length === 0) {
    // A run that has ended with none leaves the room to its graph.
    if (!column.live) return null;
    return (
      <Empty title="No metrics so far">
        Each call of <code>metric</code> adds a point.
      </Empty>
    );
  }
  return (
    <div className="metrics scroll" tabIndex={0} role="group" aria-label="Metrics">
      {column.metrics.map((series) => (
        <MetricPlot
          key={series.name}
          series={series}
          beside={other?.metrics.find(({ name }) => name === series.name)}
        />
      ))}
    </div>
  );
}

function MetricPlot({
  series,
  beside,
}: {
  series: MetricSeries;
  beside: MetricSeries | undefined;
}): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  useEffect(() => {
    if (size.width > 0) frame.current?.replaceChildren(draw(series, beside, size));
  }, [series, beside, size]);
  const axis = series.byCycle ? "cycle" : "step";
  const latest = formatNumber(Number(series.points.at(-1)?.[1]));
  return (
    <figure className="metric">
      <figcaption>
        <strong className="clip">{series.name}</strong>
        <span className="muted">by {axis}</span>
        <span className="metric-latest">{latest}</span>
      </figcaption>
      <div
        ref={frame}
        role="img"
        aria-label={`${series.name} by ${axis}: ${formatCount(series.points.length, "point")}, the latest ${latest}`}
      />
    </figure>
  );
}

function draw(series: MetricSeries, beside: MetricSeries | undefined, { width, height }: Size): Element {
  const { x, y, log } = sharedScales(beside ? [series, beside] : [series]);
  const numeric = (of?: MetricSeries): [number, number][] =>
    of?.points.map(([step, value]) => [step, Number(value)]) ?? [];
  const points = numeric(series);
  const gaps = points.filter(([, value]) => !Number.isFinite(value));
  const rows = Math.max(2, Math.floor(height / 24));
  const ticks = log ? decades(y, rows) : undefined;
  const title = ([step, value]: [number, number]): string => `${step}: ${value}`;
  const plot = Plot.plot({
    width,
    height,
    marginLeft: 44,
    marginRight: 12,
    marginTop: 8,
    marginBottom: 18,
    x: {
      domain: x,
      label: null,
      ticks: Math.min(x[1] - x[0], width / 60),
      tickFormat: "~f",
      tickSize: 0,
      tickPadding: 6,
      inset: 6,
    },
    y: {
      ...(ticks
        ? { type: "log", domain: [ticks[0], ticks.at(-1)], ticks }
        : { domain: y, nice: rows, ticks: rows }),
      tickFormat: formatNumber,
      tickSize: 0,
      tickPadding: 6,
      grid: true,
    },
    marks: [
      Plot.line(numeric(beside), { stroke: "var(--other-side)", strokeWidth: 1.25, strokeDasharray: "3 3" }),
      Plot.line(points, { stroke: "var(--side)", strokeWidth: 1.75 }),
      Plot.dot(points, { fill: "var(--side)", r: points.length > MOST_DOTS ? 1 : 2.75, title }),
      Plot.dot(gaps, { x: "0", frameAnchor: "bottom", symbol: "times", stroke: "var(--bad)", title }),
    ],
  });
  // The content security policy allows no inline style sheet; metrics.css stands in for it.
  plot.querySelector("style")?.remove();
  plot.setAttribute("aria-hidden", "true");
  return plot;
}
