import { useCallback, useEffect, useRef, type ReactNode } from "react";
import type { FieldColumn, TaskPoints, TaskSearch } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import type { Size } from "../../kit/use-size.ts";
import type { Column } from "../../model/column.ts";
import { setParam, useView } from "../../model/view-store.ts";
import { PlotFigure } from "../../widgets/plots/plot-figure.tsx";
import { scatter } from "./scatter.ts";

const FACTS = [
  { path: "number", label: "task number" },
  { path: "cycle", label: "cycle" },
  { path: "seconds", label: "ran (s)" },
];

interface Props {
  column: Column;
  search: TaskSearch;
  fields: FieldColumn[];
  pick: (uid: string) => void;
}

/** One column of the listed tasks against another. The table below it is its form for the keyboard. */
export function TaskPlot({ column, search, fields, pick }: Props): ReactNode {
  const { momentId, selected, present } = column;
  const usual = usualAxes(fields);
  const x = useView(({ params }) => params.x) ?? usual.x;
  const y = useView(({ params }) => params.y) ?? usual.y;
  const { data: plot, error } = useQuery("taskPoints", [momentId, search, x, y]);
  const choices = [
    ...fields.filter(({ kind }) => kind !== "preview"),
    ...FACTS.filter(({ path }) => path !== "cycle" || present.cycle !== null),
  ];
  const labelOf = (path: string): string => choices.find((one) => one.path === path)?.label ?? path;
  // By the answer's own axes, since the last stays on show until the next has come.
  const [across, up] = [labelOf(plot?.x ?? x), labelOf(plot?.y ?? y)];
  const latestPick = useRef(pick);
  useEffect(() => {
    latestPick.current = pick;
  });
  const points = plot?.points;
  const draw = useCallback(
    (size: Size, saved: boolean) =>
      scatter(points ?? [], {
        size,
        labels: [across, up],
        selected: saved ? null : selected,
        pick: (uid) => latestPick.current(uid),
      }),
    [points, across, up, selected],
  );
  const axis = (name: "x" | "y", path: string): ReactNode => (
    <select aria-label={`${name} axis`} value={path} onChange={({ target }) => setParam(name, target.value)}>
      {!choices.some((one) => one.path === path) && <option value={path}>{path}</option>}
      {choices.map((one) => (
        <option key={one.path} value={one.path}>
          {one.label}
        </option>
      ))}
    </select>
  );
  return (
    <div className="task-plot">
      <PlotFigure
        name={`${up} against ${across}`}
        description={`${up} against ${across}: ${formatCount(plot?.total ?? 0, "point")}`}
        draw={draw}
        rows={async () => [["uid", x, y], ...(await host.taskPointRows(momentId, search, x, y))]}
      >
        {axis("y", y)}
        <span className="muted">against</span>
        {axis("x", x)}
      </PlotFigure>
      <p className="muted">
        {error ? "Nothing is plotted." : plot?.x === x && plot.y === y ? noteOn(plot) : "Reading…"}
      </p>
    </div>
  );
}

/** The foremost result against the foremost argument. */
function usualAxes(fields: FieldColumn[]): { x: string; y: string } {
  const ranked = fields
    .filter(({ kind, rank }) => rank !== null && kind !== "preview")
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  const y = ranked.find(({ path, kind }) => path.startsWith("result") && kind === "number");
  const x = ranked.find(({ path }) => path.startsWith("args"));
  return { x: x?.path ?? "number", y: y?.path ?? "seconds" };
}

function noteOn({ points, total, leftOut: { missing, notFinite, superseded } }: TaskPoints): string {
  const reasons = [
    missing > 0 && `${formatCount(missing)} without both values`,
    notFinite > 0 && `${formatCount(notFinite)} with no finite number`,
    superseded > 0 && `${formatCount(superseded)} not asked for since the last resume`,
  ].filter(Boolean);
  const thinned = points.length < total ? `, drawn as ${formatCount(points.length)} where they crowd` : "";
  return `${formatCount(total, "point")}${thinned}.${reasons.length > 0 ? ` Left out: ${reasons.join(", ")}.` : ""}`;
}
