import type { TimelineBar } from "../../../engine/host/protocol.ts";
import type { LaneRow, TimelineRow } from "./layout.ts";
import type { Interval } from "../../model/time-scale.ts";

export interface Spot {
  row: LaneRow;
  bar: TimelineBar;
}

/** Where an arrow key leads: along a lane, or to the nearest bar in the next lane that has one. */
export function neighbour(
  rows: TimelineRow[],
  view: Interval,
  from: Spot | null,
  key: string,
): Spot | undefined {
  const lanes = rows.filter((row): row is LaneRow => row.type === "lane" && row.bars.length > 0);
  const nearest = (row: LaneRow | undefined, at: number): Spot | undefined =>
    row && {
      row,
      bar: row.bars.reduce((best, bar) =>
        Math.abs(bar.start - at) < Math.abs(best.start - at) ? bar : best,
      ),
    };
  if (!from) return nearest(lanes.find(({ kind }) => kind === "slots") ?? lanes[0], view[0]);
  if (key === "ArrowUp")
    return nearest(
      lanes.findLast(({ number }) => number < from.row.number),
      from.bar.start,
    );
  if (key === "ArrowDown")
    return nearest(
      lanes.find(({ number }) => number > from.row.number),
      from.bar.start,
    );
  const row = lanes.find(({ number }) => number === from.row.number);
  const bars = row?.bars;
  const bar =
    key === "ArrowLeft"
      ? bars?.findLast(({ start }) => start < from.bar.start)
      : bars?.find(({ start }) => start > from.bar.start);
  return row && bar && { row, bar };
}
