// The desktop shell itself. These need Electron's binary and a display, and `npm test` says when they were skipped.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, type ElectronApplication } from "@playwright/test";
import { desktopCommand } from "../engine/host/desktop.ts";
import { electron, test } from "./app.ts";
import { cell, openFile, write } from "./notebook-parts.ts";
import { listedRuns, start } from "./panes.ts";

test.skip(!electron, "Electron's binary or a display is missing.");

/** Puts recorders in the place of what only a person could see: other programs, pop-up menus and dialogs. */
async function record(desktop: ElectronApplication) {
  await desktop.evaluate(({ dialog, Menu, shell }) => {
    const seen: string[] = [];
    Object.assign(globalThis, { seen });
    shell.openExternal = async (url) => void seen.push(url);
    Menu.prototype.popup = function () {
      seen.push(this.items.map(({ label }) => label).join());
    };
    dialog.showMessageBoxSync = (...args: any[]) => {
      seen.push(args.at(-1).message);
      return 1;
    };
  });
  return () => desktop.evaluate(() => (globalThis as any).seen as string[]);
}

const choose = (desktop: ElectronApplication, path: [string, string]) =>
  desktop.evaluate(({ Menu }, [menu, item]) => {
    const { items } = Menu.getApplicationMenu()!.items.find(({ label }) => label === menu)!.submenu!;
    items.find(({ label }) => label === item)!.click();
  }, path);

test("a notebook's link opens outside and has a menu, and Back and Forward work", async ({
  launch,
  workspace,
}) => {
  write(workspace, "links.ts", "// %% [markdown]\n// [The paper](https://example.invalid/paper)\n");
  const { page, desktop } = await launch();
  const seen = await record(desktop!);
  await openFile(page, "links.ts");
  const link = cell(page, 1).whole.getByRole("link", { name: "The paper" });
  await link.click();
  await expect.poll(seen).toEqual(["https://example.invalid/paper"]);
  expect(desktop!.windows()).toHaveLength(1);
  await link.click({ button: "right" });
  await expect.poll(seen).toContainEqual(expect.stringMatching(/^Open Link,Copy Link/));

  await choose(desktop!, ["Go", "Back"]);
  await expect(page.getByText("No run is open")).toBeVisible();
  await choose(desktop!, ["Go", "Forward"]);
  await expect(link).toBeVisible();
});

test("quitting with a live run asks, and keeps the run unless told otherwise", async ({ launch }) => {
  const { page, desktop, quit } = await launch();
  const seen = await record(desktop!);
  const { status } = await start(page, "gated.ts", "gated");
  await expect(status).toHaveText("running");
  await desktop!.evaluate(({ app }) => app.quit());
  await expect.poll(seen).toEqual(["A run is in progress."]);
  await expect(status).toHaveText("running");

  await desktop!.evaluate(({ dialog }) => void (dialog.showMessageBoxSync = () => 0));
  await quit();
  await expect(listedRuns((await launch()).page)).toHaveText([/interrupted/]);
});

test("a run's programs get the Node that started the app", async ({ launch, workspace }) => {
  write(
    workspace,
    "which-node.ts",
    `import fs from "node:fs";
    import { campaign, processes, task } from "flowscope";
    const look = task({ name: "look" }, () => [process.execPath, process.versions.electron, process.env.ELECTRON_RUN_AS_NODE]);
    export default campaign({
      name: "which-node",
      backends: { compute: processes({ workers: 1 }) },
      run: async () => fs.writeFileSync(new URL("seen", import.meta.url), [process.execPath, ...(await look())].join()),
    });`,
  );
  const { page } = await launch();
  await expect((await start(page, "which-node.ts", "which-node")).status).toHaveText("done");
  expect(fs.readFileSync(path.join(workspace, "seen"), "utf8")).toBe(
    `${process.execPath},${process.execPath},,`,
  );
});

test("the terminal's Ctrl-C ends the shell with no question, and interrupts its run", async ({
  launch,
  workspace,
  playwright,
}) => {
  const { args, env } = desktopCommand({ workspace });
  const words = [
    ...args,
    "--quit-with-stdin",
    "--remote-debugging-port=0",
    `--user-data-dir=${path.join(workspace, ".profile")}`,
  ];
  // Playwright's own launcher gives it no stdin.
  const shell = spawn(electron!, words, { env });
  const exited = once(shell, "exit");
  try {
    let said = "";
    shell.stderr.on("data", (data) => {
      said += data;
    });
    await expect.poll(() => said).toMatch(/ws:\S+\s/);
    const [context] = (await playwright.chromium.connectOverCDP(/ws:\S+/.exec(said)![0])).contexts();
    await expect.poll(() => context.pages().length).toBe(1);
    await expect((await start(context.pages()[0], "gated.ts", "gated")).status).toHaveText("running");
    shell.stdin.end();
    expect(await exited).toEqual([0, null]);
    await expect(listedRuns((await launch()).page)).toHaveText([/interrupted/]);
  } finally {
    shell.kill("SIGKILL");
  }
});
