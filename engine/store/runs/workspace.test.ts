import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { until, workspace } from "../../../test/workspace.ts";
import { FINISH, journal } from "../disk/fixtures/journals.ts";
import { WorkspaceIndex } from "../disk/workspace-index.ts";
import { runList } from "../../views/panes/run-list.ts";
import { listRuns } from "./catalogue.ts";
import { createRunDir } from "./workspace.ts";

test("runs are hidden from git, and a .gitignore that is there is not written through", () => {
  const [home, elsewhere] = [workspace(), workspace({ notes: "mine" })];
  const ignore = home.path(".flowscope", ".gitignore");
  createRunDir(home.dir);
  expect(fs.readFileSync(ignore, "utf8")).toBe("*\n");
  fs.rmSync(ignore);
  fs.symlinkSync(elsewhere.path("notes"), ignore);
  createRunDir(home.dir);
  expect(elsewhere.lines("notes")).toEqual(["mine"]);
});

test("a run's folder that cannot be entered is reported, and hides no other", async () => {
  const home = workspace();
  journal(home.dir, "good").append([FINISH]);
  fs.symlinkSync("ring", home.runDir("ring"));
  const problems: Error[] = [];
  expect(listRuns(home.dir, (error) => problems.push(error))).toMatchObject([{ id: "good" }]);
  expect(problems).toMatchObject([{ message: expect.stringContaining("ring") }]);

  const index = new WorkspaceIndex(home.dir, () => {});
  onTestFinished(() => index.close());
  await until(async () => runList(await index.list()).some(({ status }) => status === "unreadable"));
  await until(async () => runList(await index.list()).some(({ status }) => status === "done"));
});
