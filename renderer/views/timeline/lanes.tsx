import { useEffect, useImperativeHandle, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { KeyboardEvent, ReactNode, Ref } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { Problem } from "../../kit/problem.tsx";
import { useSize } from "../../kit/use-size.ts";
import type { Column } from "../../model/column.ts";
import { changeView, selectWork, useHover, useView } from "../../model/view-store.ts";
import { barText } from "./bar-text.ts";
import { useColours } from "./colours.ts";
import { AXIS, barAt, describeLoad, GUTTER, heightOf, layOut, type TimelineRow } from "./layout.ts";
import { neighbour, type Spot } from "./neighbour.ts";
import { paint, type Scene } from "./paint.ts";
import { canvasPen } from "./pens.ts";
import { zoomed, type Interval } from "../../model/time-scale.ts";
import { shareAt, useGestures, type Point } from "./use-gestures.ts";
import { usePicture } from "./use-picture.ts";
import type { Zoom } from "./use-zoom.ts";

const SLACK_PIXELS = 3;
/** Lanes are asked for in such steps, with one step to spare on each side. */
const LANE_STEP = 32;

/** What the toolbar and the keys need of one run's lanes. */
export interface LanesHandle {
  scene: Scene | undefined;
  /** The pointer's place, as a share of the time in view. */
  anchor: number | undefined;
}

interface Props {
  column: Column;
  zoom: Zoom;
  /** From the run's start. */
  now: number;
  markPath: boolean;
  onEarliest: (earliest: number) => void;
  ref: Ref<LanesHandle>;
}

/** One canvas the size of the pane, however many lanes and bars there are. */
export function Lanes({ column, zoom, now: clock, markPath, onEarliest, ref }: Props): ReactNode {
  const { side, selected, live } = column;
  const { view } = zoom;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [lanes, setLanes] = useState<[number, number]>([0, 3 * LANE_STEP]);
  const [focus, setFocus] = useState<Spot | null>(null);
  const { data: picture, error } = usePicture(column, view, width, lanes);
  const { data: selection = null } = useQuery(
    "timelineSelection",
    selected ? [column.momentId, selected] : null,
  );
  const rows = useMemo(() => (picture ? layOut(picture) : []), [picture]);
  const now = Math.max(picture?.present ?? 0, live ? clock : 0);
  const range = useView((state) => state.range);
  const hoveredElsewhere = useHover((hover) => hover.uid);
  const colours = useColours();

  const spotAt = ({ x, y }: Point): Spot | undefined => {
    const row = rows.find(({ top, height: tall }) => y + scrolled >= top && y + scrolled < top + tall);
    if (row?.type !== "lane" || x < GUTTER - SLACK_PIXELS || y < AXIS) return undefined;
    const length = view[1] - view[0];
    const bar = barAt(row, view[0] + shareAt(x, width) * length, (SLACK_PIXELS * length) / width, now);
    return bar && { row, bar };
  };
  const choose = (spot: Spot): void => {
    setFocus(spot);
    if (spot.row.kind === "node") changeView({ node: spot.bar.id });
    else selectWork(side, spot.bar.id);
  };
  const { pointer, dragged, handlers } = useGestures(canvas, width, zoom, (point) => {
    const spot = spotAt(point);
    if (spot?.bar.density !== undefined) zoom.change((old) => zoomed(old, 1 / 8, shareAt(point.x, width)));
    else if (spot) choose(spot);
  });
  const hover = pointer ? spotAt(pointer) : undefined;
  const hovered = hover && hover.row.kind !== "node" ? hover.bar.id : hoveredElsewhere;

  const scene: Scene | undefined = picture && {
    picture,
    rows,
    view,
    width,
    height,
    scrolled,
    now,
    live,
    selection,
    hovered,
    markPath,
    colours,
    range: dragged ?? range,
  };
  useImperativeHandle(ref, () => ({ scene, anchor: pointer ? shareAt(pointer.x, width) : undefined }));
  useLayoutEffect(() => {
    // An opaque canvas is copied to the screen and not blended into it. It is black until it is painted.
    const context = scene && canvas.current?.getContext("2d", { alpha: false });
    if (!scene || !context) return;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (context.canvas.width !== across || context.canvas.height !== down)
      Object.assign(context.canvas, { width: across, height: down });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    paint(canvasPen(context), scene);
  });
  const earliest = picture?.earliest ?? 0;
  useEffect(() => onEarliest(earliest), [earliest, onEarliest]);

  const onScroll = (): void => {
    const top = scroller.current?.scrollTop ?? 0;
    const wanted = lanesIn(rows, [top, top + height]);
    setScrolled(top);
    if (wanted[0] !== lanes[0] || wanted[1] !== lanes[1]) setLanes(wanted);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    const next = neighbour(rows, view, focus, event.key);
    if (!next) return;
    const { row, bar } = next;
    // Passing through a node's bar must not filter every list.
    if (row.kind === "node") setFocus(next);
    else choose(next);
    const half = (view[1] - view[0]) / 2;
    if (bar.start > view[1] || (bar.end ?? now) < view[0])
      zoom.change(() => [bar.start - half, bar.start + half]);
    const top = Math.max(row.top + row.height - height, Math.min(scrolled, row.top - AXIS));
    scroller.current?.scrollTo({ top });
  };

  const loads = picture?.sections.flatMap(({ backend }) =>
    backend ? `${backend.name}: ${describeLoad(backend, picture, view)}.` : [],
  );
  return (
    <div className="lanes">
      <Problem>{error}</Problem>
      <div
        ref={scroller}
        className="lanes-scroller"
        role="application"
        aria-label="Lanes. The arrow keys move from bar to bar."
        tabIndex={0}
        {...{ onScroll, onKeyDown }}
      >
        <div style={{ height: Math.max(height, heightOf(rows)) }}>
          <canvas
            ref={canvas}
            role="img"
            aria-label={["Timeline.", ...(loads ?? [])].join(" ")}
            aria-busy={!picture || picture.from > view[0] || picture.to < view[1]}
            style={{ width, height, cursor: hover ? "pointer" : undefined }}
            {...handlers}
          />
        </div>
      </div>
      {hover && pointer && <Tip {...barText(hover, now)} {...{ pointer, width, height }} />}
      <p className="spoken" role="log" aria-label="Bar in focus">
        {focus && Object.values(barText(focus, now)).join(": ")}
      </p>
    </div>
  );
}

function Tip(props: {
  title: string;
  facts: string;
  pointer: Point;
  width: number;
  height: number;
}): ReactNode {
  const { title, facts, pointer, width, height } = props;
  const across = pointer.x > width / 2 ? { right: width - pointer.x + 8 } : { left: pointer.x + 12 };
  const down = pointer.y > height - 60 ? { bottom: height - pointer.y + 8 } : { top: pointer.y + 14 };
  return (
    <div className="lanes-tip" role="tooltip" style={{ ...across, ...down }}>
      <strong className="clip">{title}</strong>
      <span className="muted">{facts}</span>
    </div>
  );
}

function lanesIn(rows: TimelineRow[], [top, bottom]: Interval): [number, number] {
  const seen = rows.flatMap((row) =>
    row.type === "lane" && row.top >= top && row.top < bottom ? row.number : [],
  );
  const step = (lane = 0): number => Math.floor(lane / LANE_STEP) * LANE_STEP;
  return [step(seen[0]) - LANE_STEP, step(seen.at(-1)) + 2 * LANE_STEP];
}
