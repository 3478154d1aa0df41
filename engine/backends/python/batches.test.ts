// Short Python tasks go to a worker in batches. Nothing that a user can see may depend on that.
import fs from "node:fs";
import { processes } from "flowscope";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { describeWithPython, testPython as python } from "../../../test/python/interpreter.ts";
import { until } from "../../../test/workspace.ts";
import { failureOf, loadTasks, openFlow, type TestFlow } from "../../flow/fixtures/test-flow.ts";

const { step } = loadTasks(import.meta.url, "../fixtures/short-python.mjs");
const numbers = (length: number) => Array.from({ length }, (_, x) => x);

describeWithPython("batches on a Python worker", () =>
  describe.runIf(fs.existsSync("/proc/self/io"))("where writes are counted", () => {
    let on: TestFlow;
    /** A batched task starts at the very time at which the task before it ended. */
    const batched = () =>
      on.journal().filter(({ t, at }, index, all) => t === "start" && all[index - 1].at === at).length;
    async function warm() {
      const wanted = batched() + 50;
      while (batched() < wanted) await on.run(() => Promise.all(numbers(200).map((x) => step(x))));
    }
    beforeAll(async () => void (on = await openFlow({ pool: processes({ workers: 1, python }) })));
    afterAll(() => on.close());

    test("output, metrics, results and failures each reach their own task, which starts once", async () => {
      await warm();
      const kinds = ["print", "stderr", "native", "child", "metric", "bytes", "raise", "fork", "exit"];
      const how = (x: number) => (x % 30 === 20 ? (kinds[Math.floor(x / 30)] ?? null) : null);
      const futures: any[] = [];
      const outcomes: any[] = await on.run(() => {
        futures.push(...numbers(400).map((x) => step(x, how(x))));
        return Promise.allSettled(futures);
      });
      const odd: Record<string, unknown> = { bytes: "170", raise: "ValueError", exit: "lost_worker" };
      expect(outcomes.map(({ value, reason }) => reason?.code ?? reason?.name ?? shown(value))).toEqual(
        numbers(400).map((x) => odd[how(x) ?? ""] ?? x),
      );
      const printed = (stream: string) =>
        futures.flatMap(({ uid }, x) =>
          on.printed(uid, stream) ? [`${x}: ${on.printed(uid, stream)}`] : [],
        );
      expect(printed("stdout")).toEqual(["20: 20\n", "80: 80\n", "110: 110\n"]);
      expect(printed("stderr")).toEqual(["50: 50\n"]);
      const records = on.journal();
      const measured = records.slice(records.findIndex(({ t }) => t === "metric"));
      expect(measured.find(({ t }) => t === "end")?.value).toBe(140);
      const started = records.flatMap(({ t, uid }) => (t === "start" ? [uid] : []));
      expect(started.slice(-400)).toEqual(futures.map(({ uid }) => uid));
    });

    test("one that turns out long shows as running, and can time out or be cancelled with those behind it", async () => {
      await warm();
      const never = on.flag().file;
      await on.run(async () => {
        const futures = numbers(200).map((x) =>
          step.with(x === 50 ? { timeoutMs: 100 } : {})(
            x,
            x === 6 ? "print" : null,
            [5, 50].includes(x) && never,
          ),
        );
        const [long, behind, late] = [5, 6, 50].map((x) => futures[x]);
        await until(() => on.row(long.uid)?.state === "running");
        behind.cancel();
        await expect(behind).rejects.toThrow("was cancelled");
        long.cancel();
        await expect(long).rejects.toThrow("was cancelled");
        expect((await failureOf(late)).code).toBe("timeout");
        expect(await Promise.all(futures.slice(51))).toEqual(numbers(200).slice(51));
        expect([on.row(behind.uid).attempts, on.printed(behind.uid)]).toEqual([0, ""]);
      });
    });
  }),
);

function shown(value: unknown) {
  return value instanceof Uint8Array ? Buffer.from(value).toString() : value;
}
