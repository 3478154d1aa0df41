import fs from "node:fs";
import path from "node:path";
import { benchFile, flowscope } from "../measure.mjs";
import { percentile } from "./session.mjs";

/** The first tasks end while the run is still being opened. */
const SETTLING = 10;

export const runsDir = (workspace) => path.join(workspace, ".flowscope", "runs");

/** Starts a run on the command line, and opens it in the window as soon as that lists it. */
async function watch({ open }, workspace, file) {
  const page = await open("view=overview");
  await page.locator("nav[aria-label=Runs] .count").waitFor();
  const ended = flowscope(workspace, ["run", benchFile(file)]);
  await page.evaluate(async () => {
    const running = () =>
      [...document.querySelectorAll(".run-item")].find((item) => /running/.test(item.textContent));
    await shown(running);
    running().click();
  });
  return { page, ended };
}

/** From the time in a task's last record until the end of the frame in which its row says `done`. */
export async function stateToScreen(session, workspace) {
  const { page, ended } = await watch(session, workspace, "cases/ticks.mjs");
  const seen = await page.evaluate(async () => {
    const times = {};
    const fresh = () =>
      [...document.querySelectorAll("li .work-row")].flatMap((row) => {
        const uid = row.querySelector("code").textContent;
        return row.querySelector(".state").textContent === "done" && !(uid in times) ? uid : [];
      });
    const over = () => textOf(".run-header [role=status]") === "done";
    while (!over()) {
      let uids = [];
      await shown(() => (uids = fresh()).length > 0 || over());
      for (const uid of uids) times[uid] = Date.now();
    }
    return times;
  });
  const journal = fs.readFileSync(path.join(runsDir(workspace), (await ended).id, "journal.jsonl"), "utf8");
  const ends = journal
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ t }) => t === "end");
  // One that was never seen counts as late.
  const delays = ends.slice(SETTLING).map(({ uid, at }) => (seen[uid] ?? Infinity) - at);
  return { median: percentile(delays, 0.5), high: percentile(delays, 0.95) };
}

export async function watchedDemo(session, workspace) {
  const { ended } = await watch(session, workspace, "../examples/ai-hpc-coupling/campaign.ts");
  return (await ended).result.execution.events.at(-1).finished;
}

/** From the request for the page, just after the host's start, until the list has read every run. */
export async function runList({ open }, count) {
  const page = await open("view=overview");
  return page.evaluate(
    (total) =>
      shown(() => {
        const list = "nav[aria-label=Runs][aria-busy=false]";
        const items = [...document.querySelectorAll(`${list} .run-item`)];
        const read = items.length > 0 && items.every((item) => item.textContent.endsWith("done"));
        return read && textOf(`${list} .count`) === total.toLocaleString("en-US");
      }),
    count,
  );
}
