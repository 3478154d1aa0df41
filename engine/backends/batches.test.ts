// Short tasks go to a worker in batches. Nothing that a user can see may depend on that.
import fs from "node:fs";
import { inline, processes, threads } from "flowscope";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { until, workspace } from "../../test/workspace.ts";
import { loadTasks, testFlow, type TestFlow } from "../flow/fixtures/test-flow.ts";

const { step } = loadTasks(import.meta.url, "./fixtures/short-tasks.mjs");
const { late } = loadTasks(import.meta.url, "./fixtures/slow-loading-tasks.mjs");
const numbers = (length: number) => Array.from({ length }, (_, x) => x);
const logged = (log: { text(): string }) => log.text().split("\n").filter(Boolean).map(Number);

/** A batched task starts at the very time at which the task before it ended. */
function batched(on: TestFlow) {
  const records = on.journal();
  return records.filter(({ t, at }, index) => t === "start" && records[index - 1].at === at).length;
}

async function warmed(pool: unknown) {
  const on = await testFlow({ pool });
  while (batched(on) < 100) await on.run(() => Promise.all(numbers(500).map((x) => step(x))));
  return on;
}

describe.each([
  ["threads", threads],
  ["processes", processes],
])("on %s", (_name, backend) => {
  const warm = (workers: number) => warmed(backend({ workers }));

  test("no short task waits behind a long one while a slot is free, and the long one shows as running", async () => {
    const on = await warm(2);
    const [log, release] = [on.flag(), on.flag()];
    await on.run(async () => {
      const futures = numbers(600).map((x) =>
        step(x, { log: log.file, blockUntil: x === 50 && release.file }),
      );
      await Promise.all(futures.toSpliced(50, 1));
      expect(on.row(futures[50].uid).state).toBe("running");
      release.raise();
    });
    expect(logged(log).sort((a, b) => a - b)).toEqual(numbers(600));
  });

  test("a task that is cancelled behind a long one never runs", async () => {
    const on = await warm(1);
    const [log, release] = [on.flag(), on.flag()];
    await on.run(async () => {
      const futures = numbers(100).map((x) =>
        step(x, { log: log.file, blockUntil: x === 5 && release.file }),
      );
      await futures[4];
      futures[6].cancel();
      await expect(futures[6]).rejects.toThrow("was cancelled");
      expect(on.row(futures[6].uid).attempts).toBe(0);
      release.raise();
    });
    expect(logged(log)).toEqual(numbers(100).toSpliced(6, 1));
  });

  test("a worker's exit fails that task alone; huge results and nested tasks hold up none; each runs once", async () => {
    const on = await warm(2);
    const log = on.flag();
    const odd = (x: number) => ({
      log: log.file,
      exit: x === 30,
      megabytes: x % 200 === 99 && 4,
      nest: x % 200 === 150,
    });
    const outcomes: any[] = await on.run(() => Promise.allSettled(numbers(800).map((x) => step(x, odd(x)))));
    expect(outcomes.map(({ value, reason }) => reason?.code ?? value.length ?? value)).toEqual(
      numbers(800).map((x) => (x === 30 ? "lost_worker" : x % 200 === 99 ? 4e6 : x)),
    );
    expect(logged(log).sort((a, b) => a - b)).toEqual(numbers(800));
  });
});

test("once a run shows as paused, no task starts", async () => {
  const on = await testFlow({ pool: threads({ workers: 2 }) });
  let stop = false;
  const flood = async () => {
    while (!stop) await Promise.all(numbers(500).map((x) => step(x)));
  };
  const running = on.run(() => Promise.all([flood(), flood()]));
  for (let round = 0; round < 4; round++) {
    const earlier = batched(on);
    await until(() => batched(on) > earlier);
    await on.record.pause();
    stop = round === 3;
    await on.record.continue();
  }
  await running;
  const types = on.journal().map(({ t }) => t);
  expect(
    types
      .join(" ")
      .match(/pause (?:(?!continue)\w+ )*/g)
      ?.filter((held) => held.includes("start")),
  ).toEqual([]);
});

test("a run shows as paused only when a task that waits for its worker to load has started", async () => {
  const gate = workspace().path("gate");
  vi.stubEnv("LOADING_GATE", gate);
  onTestFinished(() => void vi.unstubAllEnvs());
  const on = await testFlow({ pool: threads({ workers: 1 }), here: inline() });
  const types = () => on.journal().flatMap(({ t }) => (/start|pause/.test(t) ? [t] : []));
  await on.run(async () => {
    const first = late();
    await until(() => fs.existsSync(`${gate}.reached`));
    const paused = on.record.pause();
    await until(() => on.journal().some(({ controls }) => controls?.pausing));
    void step.with({ backend: "here" })(0);
    fs.writeFileSync(gate, "");
    await Promise.all([first, paused]);
    await on.record.continue();
  });
  expect(types()).toEqual(["start", "pause", "start"]);
});

test.each(["a results file", "no folder for a results file"])(
  "with %s, light, heavy and non-ASCII results and metrics each reach their own task",
  async (file) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const pool = processes({ workers: 1 });
    const open = (pool as any).open;
    // Only once the workspace has been made there.
    (pool as any).open = (run: any) => {
      if (file !== "a results file") vi.stubEnv("TMPDIR", `${run.dir}/missing`);
      return open(run);
    };
    const on = await warmed(pool);
    const odd = ["Å\n,\u2028🧪", "\ud800", "é".repeat(3000), new Float64Array([-0]), [NaN, undefined]];
    const values = numbers(300).map((x) => (x % 7 === 0 ? odd[x % 5] : `µ${x}`));
    const point = (x: number) => (x % 35 === 34 ? x : 0);
    const results = await on.run(() =>
      Promise.all(values.map((value, x) => step(value, { point: point(x) }))),
    );
    expect(results).toStrictEqual(values);
    const records = on.journal();
    const measured = records.flatMap(({ t, value }, index) =>
      t === "metric" ? [[value, records.slice(index).find((later) => later.t === "end").value]] : [],
    );
    expect(measured).toEqual(
      numbers(300)
        .filter(point)
        .map((x) => [x, values[x]]),
    );
  },
);

test("what a batched task prints past JavaScript is not put down to a task before it", async () => {
  const on = await warmed(processes({ workers: 1 }));
  const release = on.flag();
  await on.run(async () => {
    const futures = numbers(100).map((x) =>
      step(x, x === 30 ? { print: "native", blockUntil: release.file } : {}),
    );
    const printer = await until(() => futures.find(({ uid }) => on.printed(uid))?.uid);
    release.raise();
    expect(printer).toBe(futures[30].uid);
  });
});

test("a task that ended in time keeps its result when the campaign's thread hears of it late", async () => {
  const on = await testFlow({ pool: threads({ workers: 1 }) });
  const ended = on.flag();
  const result = on.run(async () => {
    await step(0);
    const block = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const future = step.with({ timeoutMs: 1000 })(1, { afterwards: ended.file });
    while (!ended.text()) block(5);
    block(1500);
    return future;
  });
  expect(await result).toBe(1);
});
