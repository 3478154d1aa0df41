import * as Plot from "@observablehq/plot";
import { useCallback, type ReactNode } from "react";
import type { Cell, GroupsView } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { formatCount } from "../../kit/format.ts";
import type { Size } from "../../kit/use-size.ts";
import { axes, BARE_TICKS } from "../../widgets/plots/axes.ts";
import { PlotFigure } from "../../widgets/plots/plot-figure.tsx";
import { sharedScales, type Scales } from "../../widgets/plots/scales.ts";
import type { TableColumn } from "./columns.ts";
import { colourAt } from "./marks.ts";
import { useChoice } from "./run-plots.tsx";
import type { Grouping } from "./use-groups.ts";

const MAX_DOTTED_POINTS = 40;

export function GroupPlots({ grouping, columns }: { grouping: Grouping; columns: TableColumn[] }): ReactNode {
  const [, metricChoice] = useChoice(columns, "metric");
  const { groups: view, question } = grouping;
  if (!view) return null;
  const rows = async (): Promise<Cell[][]> => {
    const { groups } = await host.runGroups(question, true);
    const lines = groups.flatMap(({ label, finals, curve }) =>
      curve.map(({ step, mean, low, high }) => [label, step, finals.length, mean, low, high]),
    );
    return [["group", "step", "n", "mean", "low", "high"], ...lines];
  };
  return (
    <div className="run-plots">
      <MeanCurves {...{ view, rows }}>
        {metricChoice} <span className="muted clip">by step: mean and 95% band</span>
      </MeanCurves>
      <Finals view={view} />
    </div>
  );
}

interface CurvesProps {
  view: GroupsView;
  rows: () => Promise<Cell[][]>;
  children: ReactNode;
}

function MeanCurves({ view: { groups, metric }, rows, children }: CurvesProps): ReactNode {
  const draw = useCallback(
    (size: Size, saved: boolean) => {
      const ends = groups.flatMap(({ curve }) =>
        curve.flatMap(({ step, mean, low, high }) => [mean, low, high].map((y): Point => [step, y])),
      );
      return Plot.plot({
        ...axes(scalesOf(ends), size, saved ? ["step", metric] : null),
        marks: [
          groups.map(({ curve }, at) =>
            Plot.areaY(curve, { x: "step", y1: "low", y2: "high", fill: colourAt(at), fillOpacity: 0.13 }),
          ),
          groups.map(({ curve, label }, at) =>
            Plot.line(curve, {
              x: "step",
              y: "mean",
              stroke: colourAt(at),
              strokeWidth: 1.75,
              marker: curve.length < MAX_DOTTED_POINTS ? "dot" : null,
              title: () => label,
            }),
          ),
          groups
            .slice(0, Math.floor(size.height / 26))
            .map(({ label }, at) =>
              Plot.text([label], { frameAnchor: "top-right", dy: 13 * at, fill: colourAt(at) }),
            ),
        ],
      });
    },
    [groups, metric],
  );
  const description = `Mean ${metric} by step, for ${formatCount(groups.length, "group")}`;
  return (
    <PlotFigure name={`mean ${metric} by step`} {...{ description, draw, rows }}>
      {children}
    </PlotFigure>
  );
}

function Finals({ view: { groups, metric, by, reference } }: { view: GroupsView }): ReactNode {
  const draw = useCallback(
    (size: Size, saved: boolean) => {
      const values = groups.flatMap(({ finals, low, high }) => [
        low,
        high,
        ...finals.map(([, value]) => value),
      ]);
      const options = axes(scalesOf(values.map((y) => [0, y])), size, saved ? [by.join(", "), metric] : null);
      // As many characters as fit under one group.
      const room = Math.max(3, Math.floor((size.width - 60) / groups.length / 6.5));
      const tickFormat = (at: number): string => {
        const label = groups[at]?.label ?? "";
        const values = label.replace(/(^| )[^ =]+=/g, "$1");
        return [label, values].find(({ length }) => length <= room) ?? `${values.slice(0, room - 1)}…`;
      };
      return Plot.plot({
        ...options,
        x: {
          ...BARE_TICKS,
          type: "point",
          domain: [...groups.keys()],
          tickFormat,
          label: options.x.label ?? null,
        },
        marks: groups.map((group, at) => {
          const [x, colour] = [() => at, colourAt(at)];
          const title = (): string => `${group.label}: ${group.text.mean} (${group.text.interval})`;
          return [
            Plot.dot(group.finals, {
              x,
              y: "1",
              dx: 10,
              r: 2.5,
              fill: colour,
              fillOpacity: 0.45,
              title: (run: [string, number]) => run.join(": "),
            }),
            Plot.ruleX([group], { x, y1: "low", y2: "high", stroke: colour, strokeWidth: 2, title }),
            Plot.dot([group], { x, y: "mean", r: 4, fill: colour, title }),
          ];
        }),
      });
    },
    [groups, metric, by],
  );
  const rows = (): Cell[][] => [
    [
      "group",
      "n",
      "mean",
      "low",
      "high",
      "reference",
      "difference",
      "difference_low",
      "difference_high",
      "method",
    ],
    ...groups.map(({ label, finals, mean, low, high, difference: found }) => [
      label,
      finals.length,
      mean,
      low,
      high,
      reference,
      ...(found ? [found.mean, found.low, found.high, found.method] : [null, null, null, null]),
    ]),
  ];
  const name = `final ${metric} by group`;
  return (
    <PlotFigure description={`${name}, with 95% intervals`} {...{ name, draw, rows }}>
      <span className="muted clip">final {metric}: mean, 95% interval and each run</span>
    </PlotFigure>
  );
}

type Point = [x: number, y: number | null];

function scalesOf(points: Point[]): Scales {
  return sharedScales([{ points: points.map(([x, y]) => [x, y ?? NaN]) }]);
}
