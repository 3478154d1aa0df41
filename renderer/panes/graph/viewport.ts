import type { Size } from "../../kit/use-size.ts";
import type { Box, Point } from "./layout.ts";

export const MIN_ZOOM = 0.05;
const MAX_ZOOM = 1.2;
/** Below this, names cannot be read. */
const MIN_READABLE_ZOOM = 0.5;
const CLOSE_ZOOM = 0.8;
const MARGIN = 8;

/** Shows all of `bounds` if it would be readable or there is no `focus`, and otherwise the part around `focus`. */
export function viewportFor(
  bounds: Box,
  pane: Size,
  focus: Box | undefined,
): Point & { zoom: number; whole: boolean } {
  const fit = Math.min((pane.width - 2 * MARGIN) / bounds.width, (pane.height - 2 * MARGIN) / bounds.height);
  const whole = fit >= MIN_READABLE_ZOOM || !focus;
  const zoom = whole ? Math.max(MIN_ZOOM, Math.min(fit, MAX_ZOOM)) : CLOSE_ZOOM;
  const offset = (axis: "x" | "y", side: keyof Size): number => {
    const centring = (box: Box): number => pane[side] / 2 - zoom * (box[axis] + box[side] / 2);
    if (whole || zoom * bounds[side] <= pane[side] - 2 * MARGIN) return centring(bounds);
    // No further than the graph's edge, beyond which there is nothing to see.
    const [first, last] = [
      MARGIN - zoom * bounds[axis],
      pane[side] - MARGIN - zoom * (bounds[axis] + bounds[side]),
    ];
    return Math.min(first, Math.max(last, centring(focus)));
  };
  return { x: offset("x", "width"), y: offset("y", "height"), zoom, whole };
}
