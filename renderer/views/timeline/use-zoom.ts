import { useEffect, useState } from "react";
import { setParam, useParam } from "../../model/view-store.ts";
import { confined, parseInterval, rounded, type Interval } from "../../model/time-scale.ts";

const PARAM = "zoom";
/** Browsers refuse a page that rewrites its address at every frame. */
const SETTLE_MS = 200;

export interface Zoom {
  view: Interval;
  change: (change: (view: Interval) => Interval) => void;
  reset: () => void;
}

/** The time in view, for one run or two. `earliest` lets a fork look back into its parent's past. */
export function useZoom(all: Interval, earliest: number): Zoom {
  const [kept] = useParam(PARAM);
  // Undefined once the address has caught up.
  const [moving, setMoving] = useState<Interval | null>();
  const chosen = moving === undefined ? parseInterval(kept) : moving;
  const bounds: Interval = [earliest, all[1]];
  useEffect(() => {
    if (moving === undefined) return;
    const timer = setTimeout(() => {
      setParam(PARAM, moving && rounded(moving).join("_"));
      setMoving((latest) => (latest === moving ? undefined : latest));
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [moving]);
  return {
    view: chosen ? confined(chosen, bounds) : all,
    change: (change) =>
      setMoving((latest) => {
        const next = confined(
          change(confined((latest === undefined ? chosen : latest) ?? all, bounds)),
          bounds,
        );
        return next[0] === all[0] && next[1] === all[1] ? null : next;
      }),
    reset: () => setMoving(null),
  };
}
