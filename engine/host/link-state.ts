/** The SSH link between a window and a host on another machine. */
export interface LinkState {
  /** As the user named it to ssh. */
  destination: string;
  /** The name of the machine that last answered. */
  machine: string;
  /** While `waiting`, nothing is tried until the user says so. */
  status: "up" | "reconnecting" | "waiting" | "logging-in";
  /** Why the link is not up. */
  reason: string | null;
}
