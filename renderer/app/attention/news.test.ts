import { expect, test } from "vitest";
import { News } from "./news.ts";

const NOW = 1e9;
const run = (id: string, status: string, more = {}): any => ({
  id,
  name: "",
  campaign: "scan",
  status,
  finished: null,
  pause: null,
  ...more,
});

test("each event is news once, and what was so when the window opened is none", () => {
  const news = new News();
  const titles = (...runs: any[]) => news.in(runs, NOW).map(({ run: id, title }) => `${id}: ${title}`);
  const atLimit = (since: number) =>
    run("a", "paused", { pause: { reason: "limit", detail: "3 tasks", since } });
  expect(titles(run("a", "running"), run("b", "reading"))).toEqual([]);
  expect(titles(atLimit(1), run("b", "done", { finished: NOW }))).toEqual(["a: scan is paused at a limit"]);
  expect(titles(atLimit(2), run("imported", "done", { finished: 5 }))).toEqual([]);
  expect(titles(run("a", "paused", { pause: { reason: "breakpoint", since: 3 } }))).toEqual([]);
  expect(titles(run("a", "failed", { finished: NOW }), run("quick", "done", { finished: NOW }))).toEqual([
    "a: scan has failed",
    "quick: scan is done",
  ]);
});
