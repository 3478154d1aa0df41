import { expect, test } from "vitest";
import { leavingQuestion, mayNavigate, mayOpenOutside, mayUse, placeWindow } from "./policy.ts";

test("the window navigates only within its host", () => {
  const allowed = (target: string) => mayNavigate("http://127.0.0.1:4000/?token=t", target);
  expect(allowed("http://127.0.0.1:4000/#run=a")).toBe(true);
  const others = [
    "http://127.0.0.1:4001/",
    "http://127.0.0.1:4000@example.invalid/",
    "file:///a.html",
    "no url",
  ];
  expect(others.filter(allowed)).toEqual([]);
});

test("only links to the web and to mail leave the window", () => {
  const leaving = ["https://example.invalid/a", "HTTP://example.invalid", "mailto:a@example.invalid"];
  const staying = ["file:///bin/sh", "smb://example.invalid/a", "javascript:1", "vscode://a", "a.html", ""];
  expect([...leaving, ...staying].filter(mayOpenOutside)).toEqual(leaving);
});

test("the page may write to the clipboard and notify, and not read it or use a device", () => {
  const asked = ["clipboard-sanitized-write", "clipboard-read", "media", "openExternal", "notifications"];
  expect(asked.filter(mayUse)).toEqual(["clipboard-sanitized-write", "notifications"]);
});

test("a window comes back where it was, unless that screen has gone", () => {
  const screens = [{ x: 0, y: 0, width: 1920, height: 1080 }];
  const place = { x: 100, y: 50, width: 1000, height: 700 };
  expect(placeWindow(place, screens)).toEqual(place);
  expect(placeWindow({ ...place, x: 2500 }, screens)).toEqual({ width: 1000, height: 700 });
  expect(placeWindow(null, screens)).toEqual({ width: 1440, height: 900 });
});

test("quitting asks only when runs are in progress, and keeps them by default", () => {
  expect(leavingQuestion(0, "Quit")).toBeNull();
  const { message, buttons, defaultId, cancelId } = leavingQuestion(2, "Quit")!;
  expect(message).toBe("2 runs are in progress.");
  expect([buttons![defaultId!], buttons![cancelId!]]).toEqual(["Keep Running", "Keep Running"]);
});
