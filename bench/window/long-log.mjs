import { benchFile, flowscope, median } from "../measure.mjs";
import { withWindow } from "./session.mjs";

/** From the click on the file to the frame that shows its end; then a search from its start for its last line. */
async function openAndSearch({ open }, id) {
  const page = await open(`run=${id}&left=task.000001&tab=selection`);
  const opened = await page.getByRole("button", { name: "OUTCAR" }).evaluate(async (button) => {
    const began = performance.now();
    button.click();
    return (await window.shown(() => window.textOf(".file-text").includes("ZBRENT"))) - began;
  });
  await page.getByRole("searchbox", { name: "Search the file" }).fill("zbrent");
  const searched = await page.getByRole("button", { name: "Next match" }).evaluate(async (button) => {
    const began = performance.now();
    button.click();
    return (await window.shown(() => window.textOf(".file-text mark") === "ZBRENT")) - began;
  });
  return { opened, searched };
}

export async function longLogRow(workspace, rounds) {
  const { id } = await flowscope(workspace, ["run", benchFile("cases/long-log.mjs")]);
  const results = [];
  while (results.length < rounds)
    results.push(await withWindow(workspace, (session) => openAndSearch(session, id)));
  const [opened, searched] = ["opened", "searched"].map((key) =>
    median(results.map((result) => result[key])),
  );
  return {
    work: "a log of 1 GB, in the disk's cache",
    measured: `opens in ${(opened / 1000).toFixed(2)} s; a search through all of it takes ${(searched / 1000).toFixed(1)} s`,
    target: "opens in 1 s",
    met: opened < 1000,
  };
}
