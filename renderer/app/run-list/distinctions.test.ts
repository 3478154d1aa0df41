import { expect, test } from "vitest";
import { distinctions } from "./distinctions.ts";

test("a run is described by its version and by what is unusual within its own campaign", () => {
  const runs = [
    { campaign: "a", settings: { integration: "direct", budget: "10", seed: "1" } },
    { campaign: "b", settings: { budget: "99" } },
    { campaign: "a", settings: { integration: "flowgentic", budget: "24", seed: "1" } },
  ];
  expect(distinctions(runs)).toEqual(["direct · budget=10", "", "flowgentic"]);
});
