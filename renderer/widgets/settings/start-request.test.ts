import { expect, test } from "vitest";
import { fieldsOf } from "../../../engine/loading/setting-fields.ts";
import { bothVersions, changedSettings } from "./start-request.ts";

const fields = (...versions: string[]) =>
  fieldsOf({
    properties: {
      integration: { enum: versions },
      budget: { type: "integer", default: 24 },
      seed: { type: "integer" },
    },
  });

test("only what differs from the defaults is sent", () => {
  expect(changedSettings(fields("a"), { budget: "24", seed: "0", integration: "", gone: "1" })).toEqual({
    seed: "0",
  });
});

test("a choice that the file no longer has is not sent", () => {
  expect(changedSettings(fields("a", "b"), { integration: "b" })).toEqual({ integration: "b" });
  expect(changedSettings(fields("a", "c"), { integration: "b" })).toEqual({});
});

test("a campaign has two versions only when its integration has exactly two values", () => {
  expect(bothVersions(fields("a", "b"), { seed: "1", integration: "b" })).toEqual([
    { seed: "1", integration: "a" },
    { seed: "1", integration: "b" },
  ]);
  expect(bothVersions(fields("a", "b", "c"), {})).toBeNull();
  expect(bothVersions([], {})).toBeNull();
});
