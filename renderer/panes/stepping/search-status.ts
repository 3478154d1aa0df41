import type { RunStatus } from "../../../engine/host/protocol.ts";

/** How the latest "Run until they differ" stands. */
export type Search = "going" | "different" | "ended" | "stopped";

/** By the runs as they are now: the step that showed a difference may have been their last, and others can move them. */
export function searchStatus(search: Search, statuses: RunStatus[]): string {
  if (search === "going") return "Looking for a difference…";
  if (search === "stopped" || statuses.includes("running")) return "";
  if (statuses.includes("paused")) return search === "different" ? "Paused at a difference." : "";
  return search === "different" ? "Both ended, and they differ." : "Both ended with no new difference.";
}
