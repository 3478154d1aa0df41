import { expect, test } from "vitest";
import { formatView, NOTHING_SELECTED, parseView, type View } from "./view.ts";

test("a view survives the address bar, whatever its names hold", () => {
  const view: View = {
    runs: ["a b", "c&d"],
    node: "sub:é#1",
    only: "failed",
    work: [null, "task.000002"],
    tab: "output",
  };
  expect(parseView(formatView(view))).toEqual(view);
});

test("a mistyped address gives the nearest view that exists", () => {
  expect(parseView("#run=&run=a&run=a&run=b&run=c&tab=nope&only=odd")).toEqual({
    ...NOTHING_SELECTED,
    runs: ["a", "b"],
  });
});
