import * as Plot from "@observablehq/plot";
import { useCallback, useMemo, type ReactNode } from "react";
import type { MetricSeries } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { formatCount, formatNumber } from "../../kit/format.ts";
import type { Size } from "../../kit/use-size.ts";
import { axes, GAP_MARK } from "../../widgets/plots/axes.ts";
import { PlotFigure } from "../../widgets/plots/plot-figure.tsx";
import { isPlottable, sharedScales, tickLabels } from "../../widgets/plots/scales.ts";

const MAX_DOTS = 60;

interface PlotProps {
  run: string;
  series: MetricSeries;
  /** The other run's, drawn dashed. */
  beside: MetricSeries | undefined;
}

export function MetricPlot({ run, series, beside }: PlotProps): ReactNode {
  const { name, points } = series;
  const axis = series.byCycle ? "cycle" : "step";
  const scales = useMemo(() => sharedScales(beside ? [series, beside] : [series]), [series, beside]);
  const latest = formatNumber(Number(points.at(-1)?.[1]), tickLabels(scales.y).digits);
  const draw = useCallback(
    (size: Size, saved: boolean) =>
      Plot.plot({ ...axes(scales, size, saved ? [axis, name] : null), marks: curveMarks(series, beside) }),
    [scales, axis, name, series, beside],
  );
  return (
    <PlotFigure
      name={name}
      description={`${name} by ${axis}: ${formatCount(points.length, "point")}, the latest ${latest}`}
      draw={draw}
      rows={async () => [[axis, name], ...(await host.metricPoints(run, name))]}
    >
      <span className="metric-name">
        <strong>{name}</strong> <span className="muted">by {axis}</span>
      </span>
      <span className="metric-latest">{latest}</span>
    </PlotFigure>
  );
}

function curveMarks(series: MetricSeries, beside: MetricSeries | undefined): Plot.Markish[] {
  const numeric = (of?: MetricSeries): [number, number][] =>
    of?.points.map(([step, value]) => [step, Number(value)]) ?? [];
  const points = numeric(series);
  const title = ([step, value]: [number, number]): string => `${step}: ${value}`;
  return [
    Plot.line(numeric(beside), { stroke: "var(--other-side)", strokeWidth: 1.25, strokeDasharray: "3 3" }),
    Plot.line(points, { stroke: "var(--side)", strokeWidth: 1.75 }),
    Plot.dot(points, { fill: "var(--side)", r: points.length > MAX_DOTS ? 1 : 2.75, title }),
    Plot.dot(
      points.filter(([, value]) => !isPlottable(value)),
      { ...GAP_MARK, x: "0", title },
    ),
  ];
}
