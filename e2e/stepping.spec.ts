import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { expectAccessible, flowscope, test } from "./app.ts";
import {
  button,
  column,
  DEMO,
  fillIn,
  listedRuns,
  press,
  start,
  startPaused,
  tab,
  verdict,
} from "./panes.ts";

test("break, inspect, edit, step, look back, fork and compare", async ({ launch, workspace }) => {
  const { page } = await launch();
  const { header, status, progress, details, field } = await startPaused(page, DEMO, "ai-hpc-coupling");
  await expect(header).toContainText("before step 0, planner_agent");

  await test.step("a breakpoint with a condition", async () => {
    await progress.getByRole("button", { name: /^planner_agent, paused/ }).click();
    const condition = page
      .getByRole("region", { name: /^Breakpoint of/ })
      .getByLabel("Condition on planner_agent");
    await condition.fill("uncertainty <");
    await condition.press("Enter");
    await expect(page.getByRole("alert")).toContainText("The condition on planner_agent is no expression");
    await condition.fill("uncertainty < 0.7");
    await condition.press("Enter");
    await expect(button(page, "Breakpoints 1")).toBeVisible();
    await press(page, "F5", "Continue");
    await expect(header).toContainText(
      /before step 12.*Breakpoint on planner_agent, where uncertainty < 0.7/,
    );
    await expect(field("Values")).toContainText("uncertainty 0.6655");
    await expect(field("Last step")).toContainText(
      /Step 11 \(supervisor_agent\).*strategy "explore" → "balanced"/,
    );
    await button(progress, "Breakpoint on planner_agent").click();
    await expect(button(page, "Breakpoints")).toBeVisible();
    await page.keyboard.press("Escape");
  });

  await test.step("an edit is checked, recorded and used", async () => {
    await button(details, "Edit").click();
    await details.getByLabel("radius").fill("-1");
    await button(details, "Apply").click();
    await expect(details.getByRole("alert")).toContainText("schema refuses this value of radius");
    await expectAccessible(page);
    await details.getByLabel("radius").fill("0.5");
    await button(details, "Apply").click();
    await expect(field("Edits")).toContainText("before step 12: {radius: 0.5}");
    await expect(field("Values")).toContainText("radius 0.5");
    await press(page, "F10", "Step");
    await expect(header).toContainText("before step 13, simulation_executor");
    await expect(field("Last step")).toContainText("→ 2.363334");
    await press(page, "F8", "Step a cycle");
    await expect(header).toContainText("before step 16, planner_agent");
    await press(page, "F5", "Continue");
    await expect(status).toHaveText("done");
  });

  await test.step("the trace tells of the edit, and of no error", async () => {
    const lines = await text(flowscope(workspace, "export", "last", "--format", "otlp").child.stdout);
    const spans = lines
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).resourceSpans ?? [])
      .flatMap((resource) => resource.scopeSpans.flatMap((scope: any) => scope.spans));
    const edit = spans.find(({ name }) => name === "command edit");
    expect(JSON.stringify(edit.attributes)).toMatch(/flowscope.step.*12.*flowscope.edit.keys.*radius/);
    expect(spans.find(({ spanId }) => spanId === edit.links[0].spanId).name).toMatch(/^invoke_workflow/);
    expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
    expect(spans.filter((span) => span.status?.code === 2)).toEqual([]);
  });

  await test.step("the scrubber takes every pane back", async () => {
    await page.getByRole("slider", { name: "Moment" }).fill("12");
    await expect(header).toContainText("shown before step 12");
    await expect(field("Values")).toContainText("radius 0.5");
    await expect(field("Edits")).toContainText("before step 12: {radius: 0.5}");
    await page.getByRole("slider", { name: "Moment" }).fill("9");
    await page.keyboard.press("[");
    await expect(header).toContainText(/shown before step 8.*18 of 18 tasks done/);
    await expect(field("Values")).toContainText("uncertainty 1.21");
    await expect(progress.getByRole("button", { name: "analyst_agent, done, 2 runs" })).toBeVisible();
    await expect(progress.getByLabel(/^uncertainty by cycle: 2 points/)).toBeVisible();
    await expect(tab(details, "Decisions")).toHaveText("Decisions 2");
    await tab(details, "Agents").click();
    await expect(field("State")).toContainText("updates 2");
    await expectAccessible(page);
  });

  await test.step("a fork opens beside its parent, from where they part", async () => {
    await button(header, "Fork").click();
    await page.getByRole("dialog").getByLabel("radius").fill("-1");
    await button(page, "Fork run").click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("refuses this value of radius");
    await page.getByRole("dialog").getByLabel("radius").fill("0.6");
    await expectAccessible(page);
    await button(page, "Fork run").click();
    const [parent, fork] = [column(page, "parent"), column(page, "fork")];
    await expect(fork.status).toHaveText("done");
    await expect(fork.progress.getByLabel("uncertainty by cycle: 4 points, the latest 0.1815")).toBeVisible();
    await expect(fork.backend("compute").getByRole("listitem").first()).toHaveAttribute("aria-setsize", "8");
    await expect(verdict(page)).toContainText(/Different.*cycle 2/);
    await expect(listedRuns(page)).toHaveText([/ai-hpc-coupling/, /fork at step 8/]);
    await button(page, "from step 8").click();
    await expect(fork.backend("compute").getByRole("listitem").first()).toHaveAttribute("aria-setsize", "16");
    await expect(parent.backend("compute")).not.toContainText("reused");
  });
});

test("two runs step in lockstep, up to their first difference", async ({ launch }) => {
  const { page } = await launch();
  await startPaused(page, DEMO, "ai-hpc-coupling");
  await press(page, "F10", "Step");
  await fillIn(page, { failure: "false" });
  await button(page, "Run").click();
  await expect(listedRuns(page)).toHaveText([/paused/, /paused/]);
  await page.getByRole("button", { name: /^Open \w+ beside/ }).click();
  const both = [column(page, "failure=false"), column(page, "failure=true")];
  const expectSteps = async (...steps: number[]) => {
    for (const [side, step] of steps.entries())
      await expect(both[side].header).toContainText(`before step ${step},`);
  };
  await expectSteps(0, 1);
  await press(page, "F10", "Step");
  await expectSteps(1, 1);
  await press(page, "F10", "Step");
  await expectSteps(2, 2);
  await expect(verdict(page).getByRole("status")).toHaveText("The same so far");

  await press(page, "F7", "Run until they differ");
  await expect(page.getByText("Paused at a difference.")).toBeVisible();
  await expectSteps(6, 6);
  await expect(verdict(page)).toContainText(/Different.*cycle 1.*run_simulation.*failures/);
  await expectAccessible(page);
  await press(page, "Shift+F5", "Cancel run");
  for (const { status } of both) await expect(status).toHaveText("cancelled");
});

test("kill the host, reopen, resume", async ({ launch, workspace }) => {
  const first = await launch();
  const before = await start(first.page, "relay.ts", "relay", { folder: workspace });
  const started = () => fs.readFileSync(path.join(workspace, "started"), "utf8").split("\n").join("");
  await expect(before.header).toContainText("2 of 3 tasks done");
  await expect.poll(started).toBe("123");
  await first.kill();

  fs.appendFileSync(path.join(workspace, "relay.ts"), "// mended\n");
  const { page } = await launch();
  const { header, status, details } = column(page, "relay");
  await expect(status).toHaveText("interrupted");
  await button(header, "Resume").click();
  await button(page, "Load the campaign to change them").click();
  await page.getByRole("dialog").getByLabel("legs").fill("5");
  await button(page, "Resume run").click();
  await expect(header).toContainText("Changed since it last ran: relay.ts");
  const tasks = page.getByRole("region", { name: "Tasks of relay" }).getByRole("listitem");
  await expect(tasks).toHaveText([/reused/, /reused/, /running/]);

  await test.step("with no graph it pauses and steps at its tasks", async () => {
    await press(page, "F6", "Pause");
    await expect(header).toContainText("pausing…");
    fs.writeFileSync(path.join(workspace, "gate"), "");
    await expect(header).toContainText("before task.000004");
    await press(page, "F10", "Step");
    await expect(header).toContainText("before task.000005");
    expect(started()).toBe("12334");
    await press(page, "F5", "Continue");
  });
  await expect(details).toContainText("total 150");
  expect(started()).toBe("123345");
  await expect(listedRuns(page)).toHaveCount(1);

  await test.step("and is forked at a task", async () => {
    await tasks.nth(4).getByRole("button").click();
    await button(details, "Fork before this task…").click();
    await button(page, "Fork run").click();
    await expect(verdict(page).getByRole("status")).toHaveText("The same");
    expect(started()).toBe("1233455");
  });
});

test("a run pauses on a rejection, asks its question, and tries a failed step again", async ({
  launch,
  workspace,
}) => {
  const { page } = await launch();
  const licence = path.join(workspace, "licence");
  const { header, status, details } = await startPaused(page, "asks.ts", "asks", { licence });
  await button(page, "Breakpoints").click();
  await page.getByLabel("Pause on a rejected proposal").check();
  await page.getByLabel("Pause on a failed step").check();
  await expect(button(page, "Breakpoints 2")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await press(page, "F5", "Continue");
  await expect(header).toContainText(/before task.000002.*rejected by below_melting/);
  await press(page, "F5", "Continue");

  await expect(page.getByRole("region", { name: "Question" })).toContainText("Anneal at 300 K?");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expectAccessible(page);
  await page.getByLabel("Answer", { exact: true }).fill("false");
  await button(page, "Send answer").click();

  await expect(page.getByRole("region", { name: "Failed step" })).toContainText("the licence server is down");
  await expectAccessible(page);
  fs.writeFileSync(licence, "");
  await button(page, "Try the step again").click();
  await expect(status).toHaveText("done");
  await tab(details, "Result").click();
  await expect(details).toContainText(/go false.*gap 3/);
});
