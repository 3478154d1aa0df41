// Tests against a real model's server, which `npm test` leaves out: see docs/live-models.md.
import { defineConfig } from "vitest/config";
import usual from "../../vitest.config.ts";

export default defineConfig({
  test: { ...usual.test, include: ["test/live/*.live.ts"], testTimeout: 1_800_000 },
});
