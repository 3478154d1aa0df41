import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { mustSkip, startSlurm } from "../engine/backends/slurm/fixtures/local-slurm.ts";
import { startSshd } from "../engine/host/remote/fixtures/local-sshd.ts";
import { packageRoot } from "../engine/system/installation.ts";
import { missingForSlurm, missingForSsh } from "../scripts/cluster-tools.mjs";
import { expectAccessible, flowscopeWith, test } from "./app.ts";
import { cell, openFile, percent, read, write } from "./notebook-parts.ts";
import { button, start } from "./panes.ts";

const jobs = () =>
  execFileSync("squeue", ["--noheader", "--array", "--states=all", "--format=%T"], { encoding: "utf8" });

test("jobs end while the link is cut, and the window says so and catches up", async ({ page, workspace }) => {
  test.skip(mustSkip("the window over SSH", missingForSsh() ?? missingForSlurm()));
  const stopSlurm = await startSlurm();
  const sshd = await startSshd({ SLURM_CONF: process.env.SLURM_CONF! });
  fs.writeFileSync(
    sshd.at("home/.profile"),
    `export PATH='${process.env.PATH}' FLOWSCOPE_NODE='${process.execPath}'`,
  );
  fs.mkdirSync(path.join(workspace, "node_modules"));
  fs.symlinkSync(packageRoot, path.join(workspace, "node_modules", "flowscope"));
  write(workspace, "notes.ts", percent("// one"));
  const { child, exited } = flowscopeWith(sshd.env, workspace, "open", "--ssh", "cluster", "--no-open");
  let said = "";
  child.stderr.on("data", (data) => {
    said += data;
  });
  const faults: Error[] = [];
  page.on("pageerror", (error) => faults.push(error));
  try {
    const [url] = await once(createInterface(child.stdout), "line");
    await page.goto(url);
    await expect(page.getByText(/^On cluster.*over SSH$/)).toBeVisible();
    const gate = path.join(workspace, "gate");
    const { backend, status } = await start(page, "on-slurm.ts", "on-slurm", { gate });
    await expect(page.getByLabel("Start detached")).toBeChecked();
    const rows = backend("compute").getByRole("button");
    await expect(rows).toHaveText([/running/, /running/, /pending/]);

    sshd.cut();
    const notice = page.getByRole("alert").filter({ hasText: "The link" });
    await expect(notice).toContainText("The link to cluster is down. Runs do not need it");
    await expect(rows).toHaveCount(3);
    fs.writeFileSync(gate, "");
    await expect.poll(jobs).toBe("COMPLETED\n".repeat(3));

    fs.renameSync(sshd.at("key.pub"), sshd.at("key.away"));
    sshd.mend();
    await expect(notice).toContainText(/You need to log in.*Permission denied/);
    await expectAccessible(page);
    fs.renameSync(sshd.at("key.away"), sshd.at("key.pub"));
    await button(page, "Log in again").click();
    await expect(status).toHaveText("done");
    await expect(notice).toBeHidden();
    expect(jobs()).toBe("COMPLETED\n".repeat(3));

    // The next link finds another host, as on another login node, which counts its own revisions.
    await openFile(page, "notes.ts");
    await cell(page, 1).editor.click();
    await page.keyboard.type("two");
    await expect.poll(() => read(workspace, "notes.ts")).toContain("two");
    sshd.cut();
    await expect(notice).toContainText("is down");
    process.kill(Number(/process (\d+)/.exec(said)![1]), "SIGKILL");
    fs.appendFileSync(path.join(workspace, "notes.ts"), percent("// from elsewhere"));
    await page.keyboard.type("three");
    sshd.mend();
    await expect(page.getByRole("article").filter({ hasText: "from elsewhere" })).toHaveCount(1);
    await expect.poll(() => read(workspace, "notes.ts")).toMatch(/^(?=[^]*twothree)(?=[^]*from elsewhere)/);

    child.kill("SIGINT");
    await expect(notice).toContainText("has ended: run it again");
    expect(faults).toEqual([]);
  } finally {
    child.kill("SIGKILL");
    await exited;
    await sshd.stop();
    await stopSlurm();
  }
});
