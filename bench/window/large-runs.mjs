import { percentile } from "./session.mjs";

const FRAMES = 240;
const SELECTIONS = 20;

/** Milliseconds until the run is indexed, and whether progress was shown meanwhile. */
export async function indexing({ open }, id) {
  const page = await open(`run=${id}`);
  return page.evaluate(async () => {
    let progress = false;
    const ms = await shown(() => {
      progress ||= document.querySelector(".run-header progress") !== null;
      return textOf(".run-header [role=status]") === "done";
    }, 600_000);
    return { ms, progress };
  });
}

/** From the request for the page until it has drawn the first task, for a run that is indexed. */
export async function firstPicture({ open }, id, view) {
  const page = await open(`run=${id}&view=${view}`);
  const drawn = view === "timeline" ? "canvas[aria-busy=false]" : "main li :is(.work-row, .task-row)";
  return page.evaluate((selector) => shown(() => document.querySelector(selector), 600_000), drawn);
}

/** From the request for the page until it shows the run as done, with its tasks. */
export async function wholeRun({ open }, id) {
  const page = await open(`run=${id}`);
  return page.evaluate(() =>
    shown(
      () => textOf(".run-header [role=status]") === "done" && document.querySelector("main li .work-row"),
    ),
  );
}

/** Leaps of the slider over a run with no graph, each until the header, the drawing and the list have its count. */
export async function sliding(session, id) {
  await wholeRun(session, id);
  const times = await session.page.evaluate(async (moves) => {
    const slider = document.querySelector("input[aria-label=Moment]");
    const answers = [];
    while (answers.length < moves) {
      await new Promise((resolve) => setTimeout(resolve, 500));
      const before = 1000 + Math.floor(((answers.length * 0.381966) % 1) * (slider.max - 2000));
      const began = performance.now();
      slider.valueAsNumber = before;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      const count = before.toLocaleString("en-US");
      const texts = [`of ${count} tasks`, `${count}×`, `pool${count}`];
      answers.push(
        (await shown(() => texts.every((text) => textOf("main").replace("pool ", "pool").includes(text)))) -
          began,
      );
    }
    return answers;
  }, SELECTIONS);
  return { median: percentile(times, 0.5), high: percentile(times, 0.95) };
}

/** Zooms from the whole run to single tasks and back, one turn of the wheel in every frame. */
export async function zooming(session, id) {
  await firstPicture(session, id, "timeline");
  return measure(session.page, async ([frames, selections]) => {
    const canvas = document.querySelector("canvas");
    const { left, top, width } = canvas.getBoundingClientRect();
    const times = [];
    const turn = async (deltaY) => {
      const where = { clientX: left + 0.6 * width, clientY: top + 60 };
      canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, ctrlKey: true, cancelable: true, ...where }));
      times.push(await frame());
    };
    for (let count = 0; count < frames; count++) await turn(count < frames / 2 ? -20 : 20);
    const gaps = times.slice(1).map((time, position) => time - times[position]);

    // With the whole run in view, where each selection costs the host the most.
    await shown(() => canvas.ariaBusy === "false");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const answers = [];
    while (answers.length < selections) {
      const [before, began] = [textOf(".detail > header code"), performance.now()];
      const key = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
      canvas.dispatchEvent(key);
      answers.push((await shown(() => ![before, ""].includes(textOf(".detail > header code")))) - began);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return { gaps, answers };
  });
}

/** Scrolls five rows in every frame, with a leap now and then as when the scroll bar is dragged. */
export async function scrolling(session, id) {
  await firstPicture(session, id, "tasks");
  return measure(session.page, async ([frames, selections]) => {
    const list = document.querySelector(".task-table .windowed-list");
    const times = [];
    for (let count = 0; count < frames; count++) {
      list.scrollTop += count % 30 === 29 ? list.scrollHeight / 9 : 110;
      times.push(await frame());
    }
    const gaps = times.slice(1).map((time, position) => time - times[position]);

    const rows = () => list.querySelectorAll(".task-row");
    const answers = [];
    while (answers.length < selections) {
      await shown(() => rows().length > selections);
      const [row, began] = [rows()[answers.length], performance.now()];
      row.click();
      const uid = row.querySelector("code").textContent;
      answers.push((await shown(() => textOf(".detail > header code") === uid)) - began);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return { gaps, answers };
  });
}

async function measure(page, act) {
  const devtools = await page.context().newCDPSession(page);
  let heap = 0;
  const sample = async () => {
    const { usedSize, backingStorageSize = 0 } = await devtools.send("Runtime.getHeapUsage");
    heap = Math.max(heap, usedSize + backingStorageSize);
  };
  const timer = setInterval(() => void sample().catch(() => {}), 250);
  const { gaps, answers } = await page
    .evaluate(act, [FRAMES, SELECTIONS])
    .finally(() => clearInterval(timer));
  return {
    smooth: gaps.filter((ms) => ms < 33).length / gaps.length,
    selection: percentile(answers, 0.95),
    heapMb: heap / 1e6,
  };
}
