import type { TimelinePicture } from "../../../engine/host/protocol.ts";
import type { Answer } from "../../connection/query-client.ts";
import { useQuery } from "../../connection/use-query.ts";
import type { Column } from "../../model/column.ts";
import { surroundings, type Interval } from "../../model/time-scale.ts";

/** The load and the critical path move on even while no record is written. */
const LIVE_MS = 250;

/** The last picture stays until the next has come, and is drawn to the new scale meanwhile. */
export function usePicture(
  { momentId, live }: Column,
  view: Interval,
  width: number,
  lanes: [number, number],
): Answer<TimelinePicture> {
  const [from, to] = surroundings(view);
  const question = { from, to, columns: Math.ceil(width / 100) * 100, lanes, live };
  return useQuery("timeline", width > 0 ? [momentId, question] : null, {
    everyMs: live ? LIVE_MS : undefined,
  });
}
