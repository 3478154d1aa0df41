import fs from "node:fs";
import path from "node:path";
import { expect, type Page } from "@playwright/test";
import { button } from "./panes.ts";

export function cell(page: Page, number: number) {
  const whole = page.getByRole("article", { name: `Cell ${number}`, exact: true });
  return {
    whole,
    editor: whole.getByRole("textbox"),
    output: whole.getByRole("group", { name: "Output", exact: true }),
    progress: whole.locator(".cell-progress"),
    problems: whole.locator(".cm-lintRange-error"),
    inspector: whole.frameLocator("iframe"),
  };
}

export const percent = (...cells: string[]) => cells.map((source) => `// %%\n${source}\n`).join("\n");

export function write(workspace: string, name: string, text: string) {
  fs.writeFileSync(path.join(workspace, name), text);
}

export function read(workspace: string, name: string) {
  return fs.readFileSync(path.join(workspace, name), "utf8");
}

export async function openFile(page: Page, name: string) {
  await button(page.getByRole("region", { name: "Files" }), name).click();
  await expect(page.getByRole("heading", { name })).toBeVisible();
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Enters the text at the cursor and runs the cell, which leaves the cursor in a new one. */
export async function enter(page: Page, source: string) {
  await page.keyboard.insertText(source);
  await page.keyboard.press("Shift+Enter");
}
