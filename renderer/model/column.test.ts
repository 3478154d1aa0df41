import { expect, test } from "vitest";
import { columnLabel } from "./column.ts";

test("a column is named by the first thing that tells its run from the other", () => {
  const run = { id: "1", campaign: "search", settings: { integration: "direct", budget: "24" } };
  const beside = (settings: object) =>
    columnLabel(run, { ...run, settings: { ...run.settings, ...settings } });
  expect(columnLabel(run, undefined)).toBe("search");
  expect(beside({ integration: "flowgentic", budget: "10" })).toBe("direct");
  expect(beside({ budget: "10" })).toBe("budget=24");
  expect(beside({})).toBe("1");
});
