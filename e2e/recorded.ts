import fs from "node:fs";
import { text } from "node:stream/consumers";
import type { Locator, Page } from "@playwright/test";
import { flowscope } from "./app.ts";

/** Runs a campaign to its end on the command line, and gives the ids of its runs. */
export async function record(workspace: string, ...args: string[]): Promise<string[]> {
  const printed = await text(flowscope(workspace, "run", ...args, "--json").child.stdout);
  return printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).id);
}

/** Goes to the view that this part of an address names. */
export async function visit(page: Page, hash: string) {
  await page.evaluate((to) => void (location.hash = to), hash);
}

/** Clicks, and gives the text of the file that is saved. */
export async function saved(button: Locator): Promise<string> {
  await button.page().evaluate(() => {
    // A desktop window would ask where to save it, in a dialog that no page can answer.
    const createObjectURL = URL.createObjectURL.bind(URL);
    (window as any).saving = new Promise((resolve) => {
      URL.createObjectURL = (blob) => (resolve(blob), createObjectURL(blob));
    });
    HTMLAnchorElement.prototype.click = () => {};
  });
  await button.click();
  return button.page().evaluate(async () => (await (window as any).saving).text());
}

export function openGate(file: string) {
  fs.writeFileSync(file, "");
}
