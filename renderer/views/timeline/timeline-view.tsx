// The timeline: lanes of bars on one canvas for each run. The host sends only the time and the lanes near those in
// sight. Layout and painting are functions of a scene, so the same code draws the screen and an SVG file.
import "./timeline.css";
import { Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { useCallback, useRef, useState, type ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useNow } from "../../kit/use-now.ts";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { PlotButtons } from "../../widgets/saving/plot-buttons.tsx";
import { changeView, goTo, useParam, useView } from "../../model/view-store.ts";
import { Lanes, type LanesHandle } from "./lanes.tsx";
import { layOut } from "./layout.ts";
import type { Scene } from "./paint.ts";
import { PathTotals } from "./path-totals.tsx";
import { RangeChip } from "../../widgets/range-chip.tsx";
import { formatInterval, panned, rounded, wholeRun, zoomed } from "../../model/time-scale.ts";
import { timelineRows, timelineSvg } from "./timeline-files.ts";
import { useZoom } from "./use-zoom.ts";

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.2;

/** Two runs share one scale and one zoom, each counted from its own start. */
export function TimelineView({ columns }: { columns: Column[] }): ReactNode {
  const live = columns.some((column) => column.live);
  const clock = useNow(live);
  const [earliest, setEarliest] = useState(0);
  const onEarliest = useCallback((at: number) => setEarliest((known) => Math.min(known, at)), []);
  const lengths = columns.map(({ present, live: going }) =>
    going
      ? Math.max(clock, present.updated) - present.started
      : (present.finished ?? present.updated) - present.started,
  );
  const zoom = useZoom(wholeRun(Math.max(...lengths), live), earliest);
  const handles = useRef<(LanesHandle | null)[]>([]);
  const range = useView((view) => view.range);
  const [unmarked, setUnmarked] = useParam("unmarked");

  const scale = (factor: number): void => {
    const anchor = handles.current.find((handle) => handle?.anchor !== undefined)?.anchor ?? 0.5;
    zoom.change((view) => zoomed(view, factor, anchor));
  };
  const selection = (): [number, number] | undefined => {
    const scene = handles.current.find((handle) => handle?.scene?.selection)?.scene;
    return scene?.selection ? [scene.selection.start, scene.selection.end ?? scene.now] : undefined;
  };
  const fit = (): void => {
    const wanted = selection() ?? range;
    if (wanted) zoom.change(() => zoomed(wanted, 1.2, 0.5));
    else zoom.reset();
  };
  const group = "Timeline";
  useWindowCommands([
    { group, title: "Zoom in", keys: "W", run: () => scale(1 / ZOOM_STEP) },
    { group, title: "Zoom out", keys: "S", run: () => scale(ZOOM_STEP) },
    { group, title: "Pan left", keys: "A", run: () => zoom.change((view) => panned(view, -PAN_STEP)) },
    { group, title: "Pan right", keys: "D", run: () => zoom.change((view) => panned(view, PAN_STEP)) },
    { group, title: "Fit the selection", keys: "F", run: fit },
    { group, title: "Fit the whole run", keys: "Shift+F", run: zoom.reset },
    {
      group,
      title: "Make a range of the selection, or of the time in view",
      keys: "M",
      run: () => changeView({ range: rounded(selection() ?? zoom.view) }),
    },
  ]);

  /** The screen's picture has bars only in the lanes that are in sight. */
  const wholeScene = async ({ run, live, side }: Column): Promise<Scene> => {
    const scene = handles.current[side]?.scene;
    if (!scene) throw new Error("The timeline is not drawn yet.");
    const [from, to] = scene.view;
    const lanes: [number, number] = [0, Number.MAX_SAFE_INTEGER];
    const picture = await host.timeline(run.id, {
      from,
      to,
      columns: scene.width,
      lanes,
      live,
    });
    return { ...scene, picture, rows: layOut(picture) };
  };

  return (
    <div className="fill">
      <header className="heading timeline-tools">
        <button className="icon-button" aria-label="Zoom in" title="Zoom in (W)" onClick={() => scale(1 / 2)}>
          <ZoomIn />
        </button>
        <button className="icon-button" aria-label="Zoom out" title="Zoom out (S)" onClick={() => scale(2)}>
          <ZoomOut />
        </button>
        <button
          className="icon-button"
          aria-label="Fit the whole run"
          title="Fit the whole run (Shift+F)"
          onClick={zoom.reset}
        >
          <Maximize2 />
        </button>
        <span className="muted time-in-view" role="timer" aria-label="Time in view">
          {formatInterval(zoom.view)}
        </span>
        {range ? (
          <button className="link" onClick={() => goTo({ view: "tasks" })}>
            List the tasks in this range
          </button>
        ) : (
          <span className="muted clip">Drag to filter the lists · W and S zoom · A and D pan</span>
        )}
        <RangeChip />
        <button className="chip" aria-pressed={!unmarked} onClick={() => setUnmarked(unmarked ? null : "1")}>
          underline the critical path
        </button>
      </header>
      <SideBySide name="Timeline" columns={columns}>
        {(column) => (
          <>
            <div className="timeline-head">
              <PathTotals column={column} />
              <PlotButtons
                name={`timeline ${column.present.id}`}
                plot={() => wholeScene(column).then(timelineSvg)}
                rows={() => wholeScene(column).then(timelineRows)}
              />
            </div>
            <Lanes
              ref={(handle) => {
                handles.current[column.side] = handle;
              }}
              now={clock - column.run.started}
              markPath={!unmarked}
              {...{ column, zoom, onEarliest }}
            />
          </>
        )}
      </SideBySide>
    </div>
  );
}
