import { expect, test } from "vitest";
import { timing } from "./timing.ts";

test("the queue and the delay between attempts count as waiting, and not as running", () => {
  const history = [
    { started: 10, finished: 15 },
    { started: 65, finished: 100 },
  ];
  expect(timing({ submitted: 0, finished: 100, history }, 500)).toEqual({ waited: 60, ran: 40 });
});

test("work in progress is timed up to now, and never below zero", () => {
  const running = { submitted: 0, finished: null, history: [{ started: 10, finished: null }] };
  expect(timing(running, 30)).toEqual({ waited: 10, ran: 20 });
  expect(timing(running, 5)).toEqual({ waited: 10, ran: 0 });
  expect(timing({ ...running, history: [] }, 30)).toEqual({ waited: 30, ran: null });
});
