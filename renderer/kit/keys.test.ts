import { expect, test } from "vitest";
import { matches, worksWhileTyping } from "./keys.ts";

const press = (key: string, held = {}) => ({
  key,
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
  ...held,
});

test("modifiers must be exactly those named, but a sign may need Shift", () => {
  expect(matches("F5", press("F5"))).toBe(true);
  expect(matches("F5", press("F5", { shiftKey: true }))).toBe(false);
  expect(matches("Mod+K", press("k", { metaKey: true }))).toBe(true);
  expect(matches("F", press("f", { ctrlKey: true }))).toBe(false);
  expect(matches("?", press("?", { shiftKey: true }))).toBe(true);
  expect(matches("+", press("+"))).toBe(true);
});

test("letters and signs are left to the field that has the focus", () => {
  expect(["F", "?", "Escape", "F10", "Shift+F5", "Mod+K"].filter(worksWhileTyping)).toEqual([
    "F10",
    "Shift+F5",
    "Mod+K",
  ]);
});
