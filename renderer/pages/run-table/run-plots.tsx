import * as Plot from "@observablehq/plot";
import { useCallback, useMemo, type ReactNode } from "react";
import type { MetricSeries, RunTableRow } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import type { Size } from "../../kit/use-size.ts";
import { axes, BARE_TICKS, GAP_MARK, numberLine } from "../../widgets/plots/axes.ts";
import { PlotFigure } from "../../widgets/plots/plot-figure.tsx";
import { isPlottable, sharedScales } from "../../widgets/plots/scales.ts";
import { useParam } from "../../model/view-store.ts";
import { chosenColumn, type TableColumn } from "./columns.ts";
import { markColour, MARK_COLOURS } from "./marks.ts";

const MAX_CURVES = 200;

interface Props {
  /** In the table's order. */
  runs: RunTableRow[];
  /** The ids of those that are drawn in colour. */
  marked: string[];
  columns: TableColumn[];
}

export function RunPlots({ runs, marked, columns }: Props): ReactNode {
  const [metric, metricChoice] = useChoice(columns, "metric");
  const [setting, settingChoice] = useChoice(columns, "setting");
  if (!metric) {
    return (
      <Empty title="These runs have no metrics">
        Each call of <code>metric</code> in a campaign adds a point to a curve.
      </Empty>
    );
  }
  return (
    <div className="run-plots">
      <Curves key={metric.id} {...{ runs, marked, metric }}>
        {metricChoice} <span className="muted">by step</span>
      </Curves>
      {setting ? (
        <Scatter {...{ runs, marked, metric, setting }}>
          <span className="muted clip">final {metric.name} against</span> {settingChoice}
        </Scatter>
      ) : (
        <Empty title="No setting varies">Start a sweep to plot a metric against a setting.</Empty>
      )}
    </div>
  );
}

export function useChoice(
  columns: TableColumn[],
  kind: "metric" | "setting",
): [TableColumn | undefined, ReactNode] {
  const [name, choose] = useParam(kind);
  const options = columns.filter((column) => column.kind === kind);
  const chosen = chosenColumn(columns, kind, name);
  return [
    chosen,
    <select
      key={kind}
      aria-label={`Plotted ${kind}`}
      value={chosen?.name}
      onChange={(event) => choose(event.target.value)}
    >
      {options.map((column) => (
        <option key={column.id} value={column.name}>
          {column.name}
        </option>
      ))}
    </select>,
  ];
}

type PlotProps = Omit<Props, "columns"> & { metric: TableColumn; children: ReactNode };

function Curves({ runs, marked, metric, children }: PlotProps): ReactNode {
  const having = useMemo(() => runs.filter((run) => metric.value(run) !== undefined), [runs, metric]);
  const shown = useMemo(
    () => having.filter(({ id }, position) => position < MAX_CURVES || marked.includes(id)),
    [having, marked],
  );
  const ids = shown.map(({ id }) => id).sort();
  const version = String(shown.reduce((sum, { points }) => sum + points, 0));
  const { data: curves } = useQuery("curves", [ids, metric.name, false], { version });
  const draw = useCallback(
    (size: Size, saved: boolean) => {
      const pointsOf = (id: string): MetricSeries["points"] => curves?.[id] ?? [];
      const line = (run: RunTableRow): Plot.Markish => {
        const points = pointsOf(run.id).map(([step, value]) => [step, Number(value)]);
        const stroke = markColour(marked, run.id);
        const look = stroke
          ? { stroke, strokeWidth: 1.75 }
          : { stroke: "var(--muted)", strokeWidth: 1, strokeOpacity: 0.3 };
        const marker = points.length < 2 || (stroke && points.length < 40) ? "dot" : null;
        return Plot.line(points, { ...look, marker, title: () => run.labels.name || run.id });
      };
      const inColour = shown.filter(({ id }) => marked.includes(id));
      const legend = inColour.slice(0, MARK_COLOURS).map(({ id, labels }, row) =>
        Plot.text([labels.name || id], {
          frameAnchor: "top-right",
          dy: 13 * row,
          fill: markColour(marked, id),
        }),
      );
      return Plot.plot({
        ...axes(
          sharedScales(shown.map(({ id }) => ({ points: pointsOf(id) }))),
          size,
          saved ? ["step", metric.name] : null,
        ),
        marks: [
          ...shown.filter((run) => !inColour.includes(run)).map(line),
          ...inColour.map(line),
          ...inColour.map(({ id }) =>
            Plot.dot(
              pointsOf(id).filter(([, value]) => !isPlottable(Number(value))),
              { ...GAP_MARK, x: "0", stroke: markColour(marked, id) },
            ),
          ),
          saved ? legend : [],
        ],
      });
    },
    [curves, shown, marked, metric],
  );
  const rows = async (): Promise<(string | number)[][]> => {
    const whole = await host.curves(
      having.map(({ id }) => id),
      metric.name,
      true,
    );
    const lines = having.flatMap(({ id, labels }) =>
      (whole[id] ?? []).map((point) => [id, labels.name, ...point]),
    );
    return [["run", "name", "step", metric.name], ...lines];
  };
  const description = `${metric.name} by step, for ${formatCount(shown.length, "run")}`;
  return (
    <PlotFigure name={`${metric.name} by step`} {...{ description, draw, rows }}>
      {children}
      {shown.length < having.length && <span className="muted clip">of the first {MAX_CURVES} runs</span>}
    </PlotFigure>
  );
}

function Scatter({
  runs,
  marked,
  metric,
  setting,
  children,
}: PlotProps & { setting: TableColumn }): ReactNode {
  const points = useMemo(
    () =>
      runs.flatMap((run) => {
        const [x, y] = [setting.value(run), metric.value(run)];
        return x === undefined || y === undefined ? [] : { run, x, y: Number(y) };
      }),
    [runs, setting, metric],
  );
  const draw = useCallback(
    (size: Size, saved: boolean) => {
      const numeric = points.every(({ x }) => Number.isFinite(x));
      const across = sharedScales([{ points: points.map(({ x }) => [0, x]) }]);
      const options = axes(
        sharedScales([{ points: points.map(({ y }) => [0, y]) }]),
        size,
        saved ? [setting.name, metric.name] : null,
      );
      const common = {
        x: ({ x }: (typeof points)[number]) => (numeric ? x : String(x)),
        title: ({ run, x, y }: (typeof points)[number]) => `${run.labels.name || run.id}: ${x}, ${y}`,
      };
      const [drawn, gaps] = [
        points.filter(({ y }) => isPlottable(y)),
        points.filter(({ y }) => !isPlottable(y)),
      ];
      const scale: Plot.ScaleOptions = numeric
        ? { ...numberLine(across, size.width / 80), inset: 12 }
        : { type: "point" };
      return Plot.plot({
        ...options,
        x: { ...BARE_TICKS, ...scale, label: options.x.label ?? null },
        color: { type: "identity" },
        marks: [
          Plot.dot(drawn, { ...common, y: "y", r: 3, fill: "var(--muted)", fillOpacity: 0.45 }),
          drawn
            .filter(({ run }) => marked.includes(run.id))
            .map((point) =>
              Plot.dot([point], { ...common, y: "y", r: 4, fill: markColour(marked, point.run.id) }),
            ),
          Plot.dot(gaps, { ...common, ...GAP_MARK }),
        ],
      });
    },
    [points, marked, metric, setting],
  );
  const name = `${metric.name} against ${setting.name}`;
  const rows = (): (string | number)[][] => [
    ["run", "name", setting.name, metric.name],
    ...points.map(({ run, x, y }) => [run.id, run.labels.name, x, y]),
  ];
  return (
    <PlotFigure description={`${name}, for ${formatCount(points.length, "run")}`} {...{ name, draw, rows }}>
      {children}
      {points.some(({ y }) => !isPlottable(y)) && <span className="bad clip">× is NaN or infinite</span>}
    </PlotFigure>
  );
}
