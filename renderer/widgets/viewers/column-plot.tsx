import * as Plot from "@observablehq/plot";
import { useCallback, useMemo, type ReactNode } from "react";
import type { Cell } from "../../../engine/host/protocol.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import type { Size } from "../../kit/use-size.ts";
import { axes, BARE_TICKS } from "../plots/axes.ts";
import { PlotFigure } from "../plots/plot-figure.tsx";
import { sharedScales, tickLabels } from "../plots/scales.ts";
import type { Column, Table } from "../table/table.ts";
import {
  chosenColumns,
  isOrdered,
  plottable,
  ROW,
  seriesOf,
  type PlotChoices,
  type Series,
} from "./plot-series.ts";

const COLOURS = ["active", "warn", "good", "bad", "left", "right"].map((token) => `var(--${token})`);
/** On a longer line, dots would only thicken it. */
const MAX_DOTTED = 60;

interface Props {
  name: string;
  table: Table;
  choices: PlotChoices;
  choose: (change: PlotChoices) => void;
}

export function ColumnPlot({ name, table, choices, choose }: Props): ReactNode {
  const { log = false } = choices;
  const { columns, x, ys, along, joined, series } = useMemo(() => {
    const { rowCount, firstRow = 0 } = table;
    const columns = plottable(table);
    const { x, ys } = chosenColumns(columns, rowCount, choices);
    const along = columns.get(x) ?? { label: "row", numeric: true, value: (row: number) => row + firstRow };
    const series = ys.map((y) =>
      seriesOf(y, along, columns.get(y) as Column, rowCount, choices.log ?? false),
    );
    return { columns, x, ys, along, series, joined: isOrdered(along, rowCount) };
  }, [table, choices]);
  const draw = useCallback(
    (size: Size, saved: boolean) => drawn(series, { across: x || "row", joined, log }, size, saved),
    [series, x, joined, log],
  );
  if (columns.size === 0) return <Empty title="Nothing to plot">No column holds numbers.</Empty>;
  const names = [...columns.keys()];
  const unplotted = names.filter((one) => one !== x && !ys.includes(one));
  const options = (list: string[]): ReactNode =>
    list.map((one) => (
      <option key={one} value={one}>
        {one}
      </option>
    ));
  const rows = (): Cell[][] => {
    const saved = [along, ...ys.map((y) => columns.get(y) as Column)];
    const cells = (row: number): Cell[] => saved.flatMap((column) => column.value(row));
    return [[x || "row", ...ys], ...Array.from({ length: table.rowCount }, (_, row) => cells(row))];
  };
  const leftOut = series.reduce((sum, one) => sum + one.leftOut, 0);
  const remarks = [
    leftOut > 0 &&
      `${formatCount(leftOut, "point")} left out, for lack of a ${log ? "positive" : "finite"} number.`,
    series.some(({ thinned }) => thinned) && "Thinned to the lowest and highest of neighbouring rows.",
  ];
  return (
    <div className="fill viewer-plot">
      <div className="viewer-bar">
        <label>
          x
          <select
            value={x}
            onChange={({ target }) => choose({ x: target.value, ys: ys.filter((y) => y !== target.value) })}
          >
            <option value={ROW}>row number</option>
            {options(names)}
          </select>
        </label>
        <label>
          y
          <select
            value={ys[0] ?? ""}
            onChange={({ target }) => choose({ x, ys: [...new Set([target.value, ...ys.slice(1)])] })}
          >
            {options(names)}
          </select>
        </label>
        {ys.length < COLOURS.length && unplotted.length > 0 && (
          <select
            aria-label="Add a column"
            value=""
            onChange={({ target }) => choose({ x, ys: [...ys, target.value] })}
          >
            <option value="">Add…</option>
            {options(unplotted)}
          </select>
        )}
        <button className="chip" aria-pressed={log} onClick={() => choose({ log: !log })}>
          Log y
        </button>
      </div>
      <PlotFigure
        name={name.replace(/^.*\/|\.\w+$/g, "")}
        description={`${ys.join(", ")} against ${x || "row"}`}
        {...{ draw, rows }}
      >
        <span className="viewer-chips">
          {ys.length > 1 &&
            ys.map((y, n) => (
              <button
                key={y}
                className="chip"
                aria-label={`Remove ${y}`}
                onClick={() => choose({ ys: ys.toSpliced(n, 1) })}
              >
                <i className="viewer-swatch" style={{ background: COLOURS[n] }} />
                {y} ×
              </button>
            ))}
          <span className="muted">{remarks.filter(Boolean).join(" ")}</span>
        </span>
      </PlotFigure>
    </div>
  );
}

function drawn(
  series: Series[],
  look: { across: string; joined: boolean; log: boolean },
  size: Size,
  saved: boolean,
): Element {
  const placed = series.flatMap(({ points }) => points).filter(([x]) => !Number.isNaN(x));
  const [domain, range] = [0, 1].map(
    (axis) => sharedScales([{ points: placed.map((point) => [0, point[axis] ?? 0]) }]).y,
  ) as [[number, number], [number, number]];
  const scales = { x: domain, y: range, log: look.log && range[0] > 0 };
  const ticks = tickLabels(domain);
  const count = Math.max(2, size.width / (40 + 7 * ticks.length));
  return Plot.plot({
    ...axes(scales, size, [look.across, series.map(({ name }) => name).join(", ")]),
    marginRight: 24,
    x: { ...BARE_TICKS, domain, label: look.across, ticks: count, tickFormat: ticks.format, inset: 6 },
    marks: series.flatMap(({ name, points }, n) => {
      const colour = COLOURS[n];
      // A point between two gaps has no line.
      const isAlone = (at: number): boolean =>
        [at - 1, at + 1].every((beside) => Number.isNaN(points[beside]?.[1] ?? NaN));
      const dots = look.joined && points.length > MAX_DOTTED ? points.filter((_, at) => isAlone(at)) : points;
      return [
        look.joined ? Plot.line(points, { stroke: colour, strokeWidth: 1.5 }) : null,
        Plot.dot(dots, { fill: colour, r: dots.length > 500 ? 1.5 : 2.5 }),
        saved && series.length > 1
          ? Plot.text([name], { frameAnchor: "top-right", dy: 12 * n, fill: colour })
          : null,
      ];
    }),
  });
}
