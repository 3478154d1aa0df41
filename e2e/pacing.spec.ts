import { expect, type Page } from "@playwright/test";
import { test } from "./app.ts";
import { column } from "./panes.ts";
import { record, visit } from "./recorded.ts";

/** Notes each call that the page makes from its next load on, and can keep the host's answers from it. */
async function tapSocket(page: Page) {
  const calls: string[] = [];
  let held: (() => void)[] | undefined;
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      const { m: method, a: args } = JSON.parse(String(message));
      calls.push(`${method} ${args[0] ?? ""}`.trim());
      server.send(message);
    });
    server.onMessage((message) => (held ? held.push(() => socket.send(message)) : socket.send(message)));
  });
  return {
    calls,
    hold() {
      held = [];
    },
    release() {
      for (const send of held ?? []) send();
      held = undefined;
    },
  };
}

/** Keeps the scripts that match from the page, until the result is called. */
async function holdScripts(page: Page, pattern: RegExp) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

test("a page asks before its code has come, and a move asks for all of its moment at once", async ({
  launch,
  workspace,
}) => {
  const [id] = await record(workspace, "uneven.ts");
  const { page } = await launch();
  const { header, progress } = column(page, "uneven");
  const rows = page.getByRole("region", { name: "Tasks of uneven" }).getByRole("listitem");
  await visit(page, `run=${id}`);
  await expect(header.getByRole("status")).toHaveText("done");
  const socket = await tapSocket(page);
  const askedOf = (method: string) => socket.calls.filter((call) => call.startsWith(`${method} ${id}/`));

  await test.step("the first questions do not wait for the app, nor the rows for the graph", async () => {
    const releaseApp = await holdScripts(page, /assets\/mount-.*\.js/);
    const releaseGraph = await holdScripts(page, /assets\/graph-canvas-.*\.js/);
    await page.reload({ waitUntil: "commit" });
    const first = ["workspace", `overview ${id}`, `metrics ${id}`, "runs"];
    await expect.poll(() => socket.calls.slice(0, 4)).toEqual(first);
    await record(workspace, "uneven.ts");
    await expect.poll(() => socket.calls.slice(4)).toContain("runs");
    releaseApp();
    await expect(rows.first()).toBeVisible();
    await expect(progress.getByRole("button")).toHaveCount(0);
    releaseGraph();
    await expect(progress.getByRole("button").first()).toBeVisible();
  });

  const slider = page.getByRole("slider", { name: "Moment" });
  const count = await rows.count();

  await test.step("one move needs no timer and no answer to ask for its overview and its rows", async () => {
    socket.hold();
    const address = await slider.evaluate((input: HTMLInputElement) => {
      input.stepDown(input.valueAsNumber - 1);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      return location.hash;
    });
    expect(address).toContain("at=task.000002");
    const wanted = ["overview", "metrics", "laneTasks"].map((method) => `${method} ${id}/task.000002`);
    await expect.poll(() => socket.calls).toEqual(expect.arrayContaining(wanted));
  });

  await test.step("further moves wait for that answer, and only the last is asked", async () => {
    for (const stop of [2, 4, 3]) {
      await slider.fill(String(stop));
      await expect(page).toHaveURL(new RegExp(`at=task.00000${stop + 1}`));
    }
    expect(askedOf("overview")).toEqual([`overview ${id}/task.000002`]);
    await expect(rows).toHaveCount(count);
    await expect(header).not.toContainText("shown before");
    socket.release();
    await expect(header).toContainText(/shown before task.000004.* of 3 tasks/);
    await expect(rows).toHaveCount(3);
    expect(askedOf("overview")).toEqual([`overview ${id}/task.000002`, `overview ${id}/task.000004`]);
  });
});
