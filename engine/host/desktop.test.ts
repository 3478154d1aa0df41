import { expect, test } from "vitest";
import { hasDisplay } from "./desktop.ts";

test.each([
  ["linux", {}, false],
  ["linux", { DISPLAY: ":0" }, true],
  ["linux", { WAYLAND_DISPLAY: "wayland-0" }, true],
  ["darwin", {}, true],
  ["darwin", { SSH_CONNECTION: "yes" }, false],
  ["win32", {}, true],
] as const)("on %s with %o there is a display: %s", (platform, env, expected) => {
  expect(hasDisplay(platform, env)).toBe(expected);
});
