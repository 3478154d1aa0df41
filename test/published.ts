import { expect } from "vitest";

/** What the Python project published for the demo's defaults, as far as a resume must keep it. */
export const PUBLISHED = {
  stop_reason: "scientific uncertainty goal reached",
  cycles: 5,
  simulations: 20,
  best_x: 2.76961,
  best_value: 0.0034089000906396953,
  uncertainty: expect.closeTo(0.20131375, 12),
  service: { requests: 5, updates: 5 },
  execution: { retries: 1, named_backends: ["ai", "compute"] },
};
