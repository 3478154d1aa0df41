import { expect, test } from "vitest";
import { viewportFor } from "./viewport.ts";

const PANE = { width: 416, height: 416 };
const box = (x: number, y: number, width: number, height: number) => ({ x, y, width, height });

test("a small graph is shown whole, whichever node is at work", () => {
  expect(viewportFor(box(0, 0, 200, 400), PANE, box(0, 0, 50, 20))).toEqual({
    x: 108,
    y: 8,
    zoom: 1,
    whole: true,
  });
});

test("a large one stays readable around the node at work, up to its own edge", () => {
  const wide = box(0, 0, 4000, 100);
  expect(viewportFor(wide, PANE, box(1950, 0, 100, 20))).toEqual({
    x: -1392,
    y: 168,
    zoom: 0.8,
    whole: false,
  });
  expect(viewportFor(wide, PANE, box(0, 0, 100, 20)).x).toBe(8);
  expect(viewportFor(wide, PANE, undefined)).toMatchObject({ zoom: 0.1, whole: true });
});
