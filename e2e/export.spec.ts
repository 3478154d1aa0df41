import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type BrowserContext } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import { button, column, DEMO, tab, verdict } from "./panes.ts";
import { record, saved, visit } from "./recorded.ts";

const HOSTILE = `</script><script>document.title="ran"</script><img src=x onerror=alert(1)><!-- é€`;
const CAMPAIGN = `
import fs from "node:fs";
import { campaign, task, taskContext } from "flowscope";
const text = ${JSON.stringify(HOSTILE)};
export const echo = task({ name: "=echo" + text }, async (big: Float64Array) => {
  console.log("x".repeat(400_000) + text);
  fs.writeFileSync(taskContext().dir + "/page.html", text);
  fs.writeFileSync(taskContext().dir + "/WAVECAR", Buffer.alloc(6e6));
  throw new Error(text); // the line that throws
});
export default campaign({ name: text, run: () => echo(new Float64Array(10_000).fill(0.5)) });
`;

/** Opens the file with no network, and notes all that goes wrong or tries to leave the page. */
async function openFile(context: BrowserContext, file: string) {
  await context.setOffline(true);
  const page = await context.newPage();
  const troubles: string[] = [];
  page.on("pageerror", (error) => troubles.push(String(error)));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("dialog", (dialog) => (troubles.push("a dialog"), dialog.dismiss()));
  page.on("websocket", (socket) => troubles.push(socket.url()));
  page.on("request", (request) => {
    if (!/^(data|blob):/.test(request.url()) && !request.isNavigationRequest()) troubles.push(request.url());
  });
  await page.goto(pathToFileURL(file).href);
  return { page, troubles };
}

test("a failed run's export opens with no workspace, and its text stays text", async ({
  workspace,
  context,
}, info) => {
  fs.writeFileSync(path.join(workspace, "hostile.ts"), CAMPAIGN);
  await record(workspace, "hostile.ts");
  const file = info.outputPath("run é.html");
  expect(await flowscope(workspace, "export", "last", "--format", "html", "--output", file).exited).toEqual([
    0,
    null,
  ]);
  fs.rmSync(path.join(workspace, ".flowscope"), { recursive: true });
  fs.rmSync(path.join(workspace, "hostile.ts"));

  const { page, troubles } = await openFile(context, file);
  const run = column(page, HOSTILE);
  await expect(run.status).toHaveText("failed");
  await expect(run.details).toContainText("// the line that throws");
  await expect(run.details).toContainText(`xxx${HOSTILE}`);
  await expect(run.details).toContainText("Float64Array [0.5, 0.5");
  await expect(run.field("Folder")).toContainText(/WAVECAR\s*6 MB, left out/);
  await expect(page.locator("footer details")).toContainText(/Left out: 1 file.*WAVECAR/);
  await button(run.field("Folder"), "page.html").click();
  await expect(page.getByRole("dialog")).toContainText(HOSTILE);
  expect(await saved(button(page, "Save the file"))).toBe(HOSTILE);
  await page.keyboard.press("Escape");
  for (const name of ["Files", "Graph", "Tasks", "Timeline", "Model calls", "Spans"])
    await tab(page, name).click();
  await expect(page.getByRole("list", { name: "Spans" })).toContainText(`task =echo${HOSTILE}`);
  await expect(
    page.getByRole("button", { name: /^(Run|Load campaign|Delete|Resume|Fork|Export.*)$/ }),
  ).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page).not.toHaveTitle("ran");
  await expectAccessible(page);
  expect(troubles).toEqual([]);
});

test("the button exports a comparison, in which search, scrubber and timeline still work", async ({
  launch,
  workspace,
  context,
}, info) => {
  const ids = await record(workspace, DEMO, "--each", "budget=4,8", "--pace", "0");
  const app = await launch();
  await visit(app.page, `run=${ids[0]}&run=${ids[1]}&absolute=0.5`);
  await button(app.page, "Export the comparison").click();
  expect(await saved(button(app.page, "CSV").last())).toContain('"settings",false,"budget",4,8');
  await button(app.page, "Export the comparison").click();
  await expectAccessible(app.page);
  const file = info.outputPath("both.html");
  fs.writeFileSync(file, await saved(button(app.page, "HTML")));
  await app.quit();

  const { page, troubles } = await openFile(context, file);
  await expect(verdict(page).getByRole("status")).toHaveText("Different");
  await tab(page, "Differences").click();
  await expect(page.getByRole("row", { name: "budget 4 8", exact: true })).toBeVisible();
  await expect(page.getByLabel("absolute")).toHaveValue("0.5");
  await tab(page, "Timeline").click();
  await expect(page.getByRole("img", { name: /compute: threads · \d+% of 4 slots/ })).toHaveCount(2);
  await visit(page, `run=${ids[1]}&view=tasks&find=task.000003&at=4`);
  await expect(page.getByRole("main").getByText("shown before step 4")).toBeVisible();
  await expect(
    page
      .getByRole("main")
      .getByRole("listitem")
      .getByText(/^task\.0000\d\d$/),
  ).toHaveText(["task.000003"]);
  await page.reload();
  await expect(page.getByRole("main").getByText("shown before step 4")).toBeVisible();
  expect(troubles).toEqual([]);
});
