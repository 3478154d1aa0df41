import { expect, test } from "vitest";
import { distinctions } from "./distinctions.ts";

test("a run is described by its version and by every setting that varies within its own campaign", () => {
  const runs = [
    { campaign: "a", settings: { integration: "direct", budget: "10", seed: "1" } },
    { campaign: "b", settings: { budget: "99" } },
    { campaign: "a", settings: { integration: "flowgentic", budget: "24", seed: "1" } },
  ];
  expect(distinctions(runs)).toEqual(["direct · budget=10", "", "flowgentic · budget=24"]);
});

test("where very many settings vary, the values that most runs share are not named", () => {
  const keys = "a b c d e f g".split(" ");
  const runs = keys.map((odd) => ({
    campaign: "c",
    settings: Object.fromEntries(keys.map((key) => [key, key === odd ? "1" : "0"])),
  }));
  expect(distinctions(runs)).toEqual(keys.map((key) => `${key}=1`));
});
