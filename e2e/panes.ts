import { expect, type Locator, type Page } from "@playwright/test";

export const DEMO = "ai-hpc-coupling/campaign.ts";

/** The panes of the column that has this label. */
export function column(page: Page, label: string) {
  const pane = (name: string) => page.getByRole("region", { name: `${name} of ${label}`, exact: true });
  const details = pane("Details");
  return {
    header: pane("Status"),
    status: pane("Status").getByRole("status"),
    progress: pane("Progress"),
    backend: (name: string) => pane("Tasks").getByRole("group", { name, exact: true }),
    details,
    field: (name: string) => details.getByRole("group", { name, exact: true }),
  };
}

export function tab(within: Page | Locator, name: string) {
  return within.getByRole("tab", { name: new RegExp(`^${name}`) });
}

/** Starts a run from the form, and gives its column. */
export async function start(page: Page, file: string, label: string, settings: Record<string, string> = {}) {
  await choose(page, file, settings);
  await button(page, "Run").click();
  return column(page, label);
}

export function verdict(page: Page) {
  return page.getByRole("region", { name: "Verdict" });
}

export function listedRuns(page: Page) {
  return page.getByRole("navigation", { name: "Runs" }).getByRole("listitem");
}

export function button(page: Page | Locator, name: string) {
  return page.getByRole("button", { name, exact: true });
}

export async function choose(page: Page, file: string, settings: Record<string, string> = {}) {
  await page.getByRole("combobox", { name: "Campaign", exact: true }).selectOption(file);
  await fillIn(page, settings);
}

export async function fillIn(page: Page, settings: Record<string, string>) {
  for (const [name, value] of Object.entries(settings)) {
    const control = page.getByLabel(name, { exact: true });
    if (await control.evaluate(({ tagName }) => tagName === "SELECT")) await control.selectOption(value);
    else await control.fill(value);
  }
}

export async function startPaused(
  page: Page,
  file: string,
  label: string,
  settings: Record<string, string> = {},
) {
  await choose(page, file, settings);
  await page.getByLabel("Start paused").check();
  await button(page, "Run").click();
  const panes = column(page, label);
  await expect(panes.status).toHaveText("paused");
  return panes;
}

/** A key does nothing until the window has seen that its command is possible. */
export async function press(page: Page, key: string, command: string) {
  await expect(button(page.getByRole("group", { name: "Stepping" }), command)).toBeEnabled();
  await page.keyboard.press(key);
}
