import { expect, test } from "vitest";
import { formatView, parseView, type View } from "./view.ts";

test("a view survives the address bar, whatever its names hold", () => {
  const view: View = {
    runs: ["a b", "c&d"],
    page: null,
    view: "tasks",
    at: "8",
    node: "sub:é#1",
    only: "failed",
    from: "task.000003",
    range: [-2.5, 1e21],
    work: [null, "task.000002"],
    tab: "output",
    params: { search: "a=b&c" },
  };
  expect(parseView(formatView(view))).toEqual(view);
});

test("a mistyped address gives the nearest view that exists", () => {
  expect(parseView("#run=&run=a&run=a&run=b&run=c&tab=nope&only=odd&at=x/y&range=9_1")).toEqual({
    ...parseView(""),
    runs: ["a", "b"],
  });
});
