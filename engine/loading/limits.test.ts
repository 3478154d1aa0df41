import { expect, test } from "vitest";
import { campaign } from "./campaign.ts";
import { limitsInForce, parseLimitFlags } from "./limits.ts";

test("limits are read as users type them, and take the place of the campaign's", () => {
  const given = parseLimitFlags(["tasks=1", "Tokens= 5e5\r", "core_hours=.5,cost=NONE", "tasks=0"]);
  expect(limitsInForce({ cost: 2, tasks: 9 }, given)).toEqual({ tokens: 500_000, coreHours: 0.5, tasks: 0 });
});

test.each([
  ["5", "needs NAME=N"],
  ["token=5", 'no limit "token"'],
  ...["", "1,000", "10k", "-1", "1.5", "0x10", "Infinity"].map((text) => [
    `tokens=${text}`,
    "a whole number",
  ]),
  ["cost=1e999", "a number from 0"],
])("--limit %s is refused", (typed, cause) => {
  expect(() => parseLimitFlags([typed])).toThrow(cause);
});

test("a campaign's limits and hook are checked, and a bad URL is not quoted", () => {
  const define = (options: object) => () => campaign({ name: "c", run() {}, ...options });
  expect(define({ limits: { "core-hours": 1 } })).toThrow("Its options are tokens, cost, coreHours, tasks");
  expect(define({ limits: { cost: Number.NaN } })).toThrow("cost must be a number from 0");
  for (const notify of ["htps://secret", ["curl", { url: "secret" }], []])
    expect(define({ notify })).toThrow(/^campaign\(\)'s notify(?!.*secret)/);
});
