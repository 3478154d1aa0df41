import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { expectAccessible, flowscope, flowscopeWith, test } from "./app.ts";
import { button, tab } from "./panes.ts";

const KEY = "sk-test-0123456789abcdef";
const GRAPH = `
import { Annotation, StateGraph } from "@langchain/langgraph";
export const graph = new StateGraph(Annotation.Root({ user: Annotation<string> }))
  .addNode("learn", async ({ user }, { store }) => {
    for (const metal of ["Ag", "Al", "Au", "Cu", "Ni", "Pt"]) await store.put(["metals"], metal, { tried: false });
    await store.put(["users", user], "note", { text: "My key is " + process.env.LAB_API_KEY });
  })
  .addNode("revise", async (_state, { store }) => {
    await store.put(["metals"], "Cu", { tried: true });
    await store.delete(["metals"], "Ag");
  })
  .addEdge("__start__", "learn")
  .addEdge("learn", "revise");`;

async function expectStore(page: Page) {
  await tab(page, "State").click();
  const store = page.getByRole("group", { name: "Store", exact: true });
  await expect(store).toContainText("6 items");
  await expect(store).toContainText(/metals\/Cu by revise, step 1.*tried: true/);
  await expect(store).toContainText(/users\/ada\/note.*My key is \[LAB_API_KEY\]/);
  await page.getByRole("slider").press("ArrowLeft");
  await expect(store).toContainText("7 items");
  await store.getByRole("searchbox").fill("metals/c");
  await expect(store).toContainText(/1 of 7 items.*metals\/Cu by learn, step 0.*tried: false/);
}

test("a project's store is shown at each step with keys masked, in the window and in an export", async ({
  launch,
  workspace,
  context,
}, info) => {
  fs.writeFileSync(path.join(workspace, "langgraph.json"), '{ "graphs": { "notes": "./notes.js:graph" } }');
  fs.writeFileSync(path.join(workspace, "notes.ts"), GRAPH);
  await flowscopeWith({ LAB_API_KEY: KEY }, workspace, "run", "langgraph.json", "--user", "ada").exited;
  const file = info.outputPath("run.html");
  await flowscope(workspace, "export", "last", "--format", "html", "--output", file).exited;

  const { page } = await launch();
  await page.getByRole("navigation", { name: "Runs" }).getByText("notes").click();
  await expectStore(page);
  await expectAccessible(page);
  await button(page, "langgraph.json#notes").click();
  await expect(page.getByLabel("Source of notes.ts")).toContainText("export const graph");

  const exported = await context.newPage();
  await exported.goto(pathToFileURL(file).href);
  await expectStore(exported);
});
