// What was stored in format 1 must open for ever. Never make these fixtures again.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WorkspaceIndex } from "../engine/store/disk/workspace-index.ts";
import { formatNotebook, parseNotebook } from "../engine/notebook/files/notebook-file.ts";
import { ROOT, workspace } from "./workspace.ts";

const STORED = path.join(ROOT, "test", "fixtures", "format-1");
const [FINISHED, FORKED, INTERRUPTED] = ["8adacd2770", "89e37345b0", "6fd3ffc33b"];
const RESULT = { x: 3, stride: 1, sum: 21.5, note: "copper\n" };
const FORK_RESULT = { ...RESULT, x: 5, stride: 2, sum: 45.5 };

function stored() {
  const home = workspace({ "campaign.ts": fs.readFileSync(path.join(STORED, "campaign.ts"), "utf8") });
  fs.cpSync(path.join(STORED, "runs"), home.path(".flowscope", "runs"), { recursive: true });
  return home;
}

test("runs of format 1 open whole, in the terminal and in the window's index", async () => {
  const home = stored();
  const statuses = { [INTERRUPTED]: "interrupted", [FORKED]: "done", [FINISHED]: "done" };
  const listed = await home.json("runs");
  expect(listed.map(({ id, status }) => [id, status])).toEqual(Object.entries(statuses));
  const finished = await home.json("show", FINISHED);
  expect(finished.result).toEqual(RESULT);
  const simulations = finished.components.filter(({ name }) => name === "simulate");
  expect(simulations.map(({ attempts }) => attempts)).toEqual([2, 1, 1, 1, 1, 1]);
  expect((await home.json("show", FORKED)).result).toEqual(FORK_RESULT);

  const index = new WorkspaceIndex(home.dir, vi.fn());
  onTestFinished(() => index.close());
  for (const [id, status] of Object.entries(statuses)) expect((await index.open(id)).run.status).toBe(status);
  expect((await index.open(FORKED)).run.fork).toMatchObject({ parent: FINISHED, step: 2 });
});

test("an interrupted run of format 1 resumes, and repeats only what was running", async () => {
  const home = stored();
  expect(await home.json("resume", INTERRUPTED)).toMatchObject({ status: "done", result: RESULT });
  expect(home.lines("executions.txt")).toEqual(["2.5", "3", "3.5"]);
  expect((await home.flowscope("compare", INTERRUPTED, FINISHED)).code).toBe(0);
});

test("a fork of format 1 can be forked again", async () => {
  const home = stored();
  const again = await home.json("fork", FORKED, "--at", "4", "--state", "stride=1");
  expect(again.result).toEqual({ ...RESULT, x: 4, sum: 35.5 });
  expect(home.lines("executions.txt")).toEqual(["4", "4.5"]);
});

test.each(["notebook.ipynb", "cells.ts"])("the stored %s is read and saved with nothing lost", (name) => {
  const text = fs.readFileSync(path.join(STORED, name), "utf8");
  const notebook = parseNotebook(text, name);
  expect(notebook.cells).toHaveLength(3);
  expect(formatNotebook(notebook, name)).toBe(text);
});
