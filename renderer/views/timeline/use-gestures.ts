import { useEffect, useEffectEvent, useRef, useState, type PointerEvent, type RefObject } from "react";
import { changeView } from "../../model/view-store.ts";
import { GUTTER, MARGIN } from "./layout.ts";
import { panned, rounded, zoomed, type Interval } from "../../model/time-scale.ts";
import type { Zoom } from "./use-zoom.ts";

const DRAG_PIXELS = 4;
const WHEEL_PER_DOUBLING = 200;

export interface Point {
  x: number;
  y: number;
}

interface Gestures {
  /** Null when the pointer is elsewhere, or dragging. */
  pointer: Point | null;
  /** The range that is being dragged out. */
  dragged: Interval | null;
  handlers: Record<`onPointer${"Down" | "Move" | "Up" | "Leave"}`, (event: PointerEvent) => void>;
}

/** A position as a share of the time in view. */
export function shareAt(x: number, width: number): number {
  return Math.max(0, Math.min(1, (x - GUTTER) / (width - GUTTER - MARGIN)));
}

/** A drag selects a range, and with Shift pans. Ctrl and the wheel zoom, which is also what a pinch sends. */
export function useGestures(
  canvas: RefObject<HTMLElement | null>,
  width: number,
  { view, change }: Zoom,
  onClick: (point: Point) => void,
): Gestures {
  const [pointer, setPointer] = useState<Point | null>(null);
  const [dragged, setDragged] = useState<Interval | null>(null);
  const press = useRef<{ x: number; at: number; pans: boolean; moved: boolean }>(null);
  const room = width - GUTTER - MARGIN;
  const timeAt = (x: number): number => view[0] + shareAt(x, width) * (view[1] - view[0]);
  const pointOf = ({ clientX, clientY }: { clientX: number; clientY: number }): Point => {
    const { left = 0, top = 0 } = canvas.current?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  };
  const stretchTo = (at: number, x: number): Interval => [Math.min(at, timeAt(x)), Math.max(at, timeAt(x))];

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const { deltaX, deltaY, ctrlKey, metaKey, shiftKey } = event;
    const anchor = shareAt(pointOf(event).x, width);
    if (ctrlKey || metaKey) change((old) => zoomed(old, 2 ** (deltaY / WHEEL_PER_DOUBLING), anchor));
    else if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
      change((old) => panned(old, (deltaX || deltaY) / room));
    else return;
    event.preventDefault();
  });
  // React's own wheel listener is passive, and could not keep the browser from zooming the page.
  useEffect(() => {
    const element = canvas.current;
    element?.addEventListener("wheel", onWheel, { passive: false });
    return () => element?.removeEventListener("wheel", onWheel);
  }, [canvas]);

  const handlers: Gestures["handlers"] = {
    onPointerDown(event) {
      if (event.button > 1) return;
      const { x } = pointOf(event);
      press.current = { x, at: timeAt(x), pans: event.shiftKey || event.button === 1, moved: false };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      const point = pointOf(event);
      const held = press.current;
      if (held && Math.abs(point.x - held.x) >= DRAG_PIXELS) held.moved = true;
      setPointer(held?.moved ? null : point);
      if (!held?.moved) return;
      if (!held.pans) return setDragged(stretchTo(held.at, point.x));
      const share = (held.x - point.x) / room;
      held.x = point.x;
      change((old) => panned(old, share));
    },
    onPointerUp(event) {
      const held = press.current;
      press.current = null;
      setDragged(null);
      if (held && !held.moved) onClick(pointOf(event));
      else if (held && !held.pans) changeView({ range: rounded(stretchTo(held.at, pointOf(event).x)) });
    },
    onPointerLeave: () => setPointer(null),
  };
  return { pointer, dragged, handlers };
}
