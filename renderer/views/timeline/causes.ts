import type { Cause } from "../../../engine/host/protocol.ts";

export const CAUSES: Record<Cause, string> = {
  running: "running",
  waiting: "waiting for a slot",
  delay: "retry delay",
  paused: "paused",
  code: "campaign code",
  overhead: "engine overhead",
};
