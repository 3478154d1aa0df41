import path from "node:path";
import { expect, type Page } from "@playwright/test";
import { expectAccessible, test } from "./app.ts";
import { button, column, DEMO, start, tab } from "./panes.ts";
import { openGate, record, saved, visit } from "./recorded.ts";

const canvas = (page: Page) => page.getByRole("img", { name: /^Timeline/ }).first();
const inView = (page: Page) => page.getByRole("timer", { name: "Time in view" });

/** The bars in view, from the timeline's own CSV. */
async function bars(page: Page) {
  const lines = (await saved(page.getByRole("button", { name: /^Save timeline \w+ as CSV/ }).first()))
    .trim()
    .split("\r\n");
  return lines.slice(1).map((line) => {
    const [, track, lane, id, name, state, from, to, critical] = line.replaceAll('"', "").split(",");
    return { track, lane, id, name, state, from: Number(from), to: to === "" ? null : Number(to), critical };
  });
}

/** Where a bar's label is, in the saved SVG, which is laid out as the canvas is. */
async function placeOf(page: Page, label: string) {
  const svg = await saved(page.getByRole("button", { name: /^Save timeline \w+ as SVG/ }));
  const [, x, y] =
    [...svg.matchAll(new RegExp(`<text x="([\\d.]+)" y="([\\d.]+)"[^>]*>${label}<`, "g"))].at(-1) ?? [];
  return { x: Number(x) + 2, y: Number(y) - 4 };
}

test("what ran where: a long task's bar grows from its start, among short ones", async ({
  launch,
  workspace,
}) => {
  const { page } = await launch();
  const gate = path.join(workspace, "gate");
  const run = await start(page, "uneven.ts", "uneven", { gate });
  await tab(page, "Timeline").click();
  await expect(run.header).toContainText("3 of 4 tasks done");
  const slots = async () => (await bars(page)).filter(({ track }) => track === "slots");
  await expect
    .poll(async () => (await slots()).map(({ name, state }) => `${name} ${state}`).sort())
    .toEqual(["long running", "short done", "short done", "short done"]);
  expect(new Set((await slots()).map(({ name, lane }) => `${name} ${lane}`)).size).toBe(2);
  expect((await bars(page)).filter(({ track }) => track === "waiting").map(({ id }) => id)).toContain(
    "task.000004",
  );

  // No record is written now, and still the bar's end moves to the right on the screen.
  await expect.poll(async () => (await placeOf(page, "› long")).y).toBeGreaterThan(0);
  const { y } = await placeOf(page, "› long");
  const barEnd = () =>
    canvas(page).evaluate((element: HTMLCanvasElement, row) => {
      const { data } = element.getContext("2d")!.getImageData(0, row * devicePixelRatio, element.width, 1);
      const tinted = (x: number) =>
        Math.max(...data.slice(4 * x, 4 * x + 3)) - Math.min(...data.slice(4 * x, 4 * x + 3)) > 15;
      let x = element.width - 1;
      while (x > 0 && ![0, 1, 2, 3, 4].every((back) => tinted(x - back))) x--;
      return x;
    }, y - 5);
  let before = Infinity;
  await expect.poll(async () => before < (before = await barEnd())).toBe(true);
  await expect(canvas(page)).toHaveAccessibleName(/compute: threads · \d+% of 2 slots in use · mean queue/);
  await expectAccessible(page);

  openGate(gate);
  await expect(run.status).toHaveText("done");
  expect(
    (await slots())
      .filter(({ name }) => name === "flaky")
      .map(({ state }) => state)
      .sort(),
  ).toEqual(["done", "failed"]);
});

test("why it took this long; and zoom, pan, range and selection by pointer and by key", async ({
  launch,
  workspace,
}) => {
  const [id] = await record(workspace, "uneven.ts");
  const { page } = await launch();
  await visit(page, `run=${id}&view=timeline`);
  const run = column(page, "uneven");
  const totals = page.getByRole("group", { name: "Critical path" });
  await expect(totals).toContainText(/retry delay 400 ms\s*paused 0 ms/);
  const elapsed = await run.header.locator(".run-elapsed").innerText();
  await expect(totals.getByRole("button").first()).toHaveText(`Critical path ${elapsed}`);
  const all = await bars(page);
  expect(
    all.filter(({ name, track }) => name === "flaky" && track === "slots").map(({ critical }) => critical),
  ).toEqual(["true", "true"]);
  expect(
    all.filter(({ track, name, critical }) => track === "slots" && name === "short" && critical === "false")
      .length,
  ).toBeGreaterThan(0);

  await totals.getByRole("button").first().click();
  await expectAccessible(page);
  await page
    .getByRole("row", { name: /flaky retry delay 400 ms/ })
    .getByRole("button")
    .click();
  await expect(run.field("Attempt 1")).toContainText("Not this time.");

  const whole = await inView(page).innerText();
  await expect(async () => {
    await page.keyboard.press("f");
    await expect(inView(page)).not.toHaveText(whole, { timeout: 500 });
  }).toPass();
  await page.keyboard.press("Escape");
  await expect(canvas(page)).toHaveAttribute("aria-busy", "false");
  await canvas(page).click({ position: await placeOf(page, "retry delay") });
  await expect(run.details).toContainText("task.000005");

  for (const key of "wwads") {
    const shown = await inView(page).innerText();
    await page.keyboard.press(key);
    await expect(inView(page)).not.toHaveText(shown);
  }
  await page.keyboard.press("f");
  await expect(page).toHaveURL(/zoom=/);
  await page.keyboard.press("Shift+F");
  await expect(page).not.toHaveURL(/zoom=/);
  await canvas(page).hover();
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -300);
  await page.keyboard.up("Control");
  await expect(page).toHaveURL(/zoom=/);
  const zoomedIn = await inView(page).innerText();
  await page.reload();
  await expect(inView(page)).toHaveText(zoomedIn);

  await page.keyboard.press("Shift+F");
  await expect(canvas(page)).toHaveAttribute("aria-busy", "false");
  await page.getByRole("application").press("ArrowRight");
  await expect(page.getByRole("log", { name: "Bar in focus" })).toContainText(
    /: task\.00000[12] · done .* slot 1/,
  );
  await expect(run.details).toContainText(/task\.00000[12]/);

  const box = (await canvas(page).boundingBox())!;
  const delay = all.find(({ state }) => state === "delay")!;
  const length = Math.max(...all.map(({ to }) => to!));
  await page.mouse.move(box.x + 92 + ((box.width - 104) * (delay.from + 200)) / length, box.y + 150);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width - 5, box.y + 150, { steps: 3 });
  await page.mouse.up();
  await button(page, "List the tasks in this range").click();
  const listed = page.getByRole("main").getByText(/^task\.00000\d$/);
  await page.keyboard.press("Escape");
  await expect(listed).toHaveCount(5);
  await page.goBack();
  await tab(page, "Tasks").click();
  await tab(run.details, "Result").click();
  await expect(listed).toHaveText(["task.000005"]);

  await test.step("the scrubber takes the timeline and the spans back, and a tool hides no task from the path", async () => {
    const [demo] = await record(workspace, DEMO, "--budget", "8");
    await visit(page, `run=${demo}&view=timeline`);
    await expect(column(page, "ai-hpc-coupling").status).toHaveText("done");
    await expect(canvas(page)).toHaveAttribute("aria-busy", "false");
    const cycles = async () =>
      (await bars(page)).filter(({ track }) => track === "cycle").map(({ state }) => state);
    expect(await cycles()).toEqual(["done", "done"]);
    expect(
      (await bars(page))
        .filter(({ name, critical }) => /simul/.test(name) && critical === "true")
        .map(({ track }) => track),
    ).toContain("slots");

    await visit(page, `run=${demo}&view=timeline&at=2`);
    await expect.poll(cycles).toEqual(["running"]);
    await tab(page, "Spans").click();
    await page.getByRole("searchbox", { name: "Search the spans" }).fill("ai_hpc_cycle");
    await expect(page.getByRole("list", { name: "Spans" }).getByRole("listitem")).toHaveText([
      /^run/,
      /^cycle 0/,
    ]);
  });
});
