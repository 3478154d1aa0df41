import { block, inline, task, taskContext, threads } from "flowscope";
import { describe, expect, test } from "vitest";
import { until } from "../../test/workspace.ts";
import { failureOf, loadTasks, testFlow } from "./fixtures/test-flow.ts";

const { echo, diverge, hold, Diverged } = loadTasks(
  import.meta.url,
  "../backends/fixtures/contract-tasks.mjs",
);
const here = () => testFlow({ here: inline() });

describe("retries", () => {
  test("each wait is the one before times the factor, and jitter only lengthens it", async () => {
    const on = await here();
    await on.run(() => diverge.with({ retry: { maxAttempts: 4, delayMs: 5, factor: 3 } })(3));
    await on.run(() => diverge.with({ retry: { maxAttempts: 9, delayMs: 2, jitter: 0.5 } })(8));
    const delays = on.journal().flatMap(({ t, delayMs }) => (t === "retry" ? delayMs : []));
    expect(delays.slice(0, 3)).toEqual([5, 15, 45]);
    expect(new Set(delays.slice(3).filter((delay) => delay >= 2 && delay <= 3)).size).toBe(8);
    const { history } = on.row("task.000001");
    expect(history[3]!.started - history[2]!.finished!).toBeGreaterThan(40);
  });

  test.each([
    ["its class", Diverged, 3],
    ["an ancestor", Error, 3],
    ["another class", RangeError, 1],
    ["a predicate", (error: any) => error.step < 2, 2],
  ])("`on` as %s", async (_what, on, attempts) => {
    const flow = await here();
    const error = await failureOf(flow.run(() => diverge.with({ retry: { maxAttempts: 3, on } })()));
    expect(error.step).toBe(attempts);
  });

  test("a task that waits for its next attempt can be cancelled", async () => {
    const on = await here();
    await on.run(async () => {
      const future = diverge.with({ retry: { maxAttempts: 2, delayMs: 1e10 } })();
      await until(() => on.journal().some(({ t }) => t === "retry"));
      future.cancel();
      expect((await failureOf(future)).name).toBe("AbortError");
    });
    expect(on.row("task.000001")).toMatchObject({ state: "cancelled", attempts: 1 });
  });
});

describe("owners", () => {
  test("a failure fails its dependants by name, and its siblings finish", async () => {
    const on = await here();
    const release = on.flag();
    const error = await failureOf(
      on.run(() => {
        const all = [hold(on.flag().file, release.file), echo([echo(diverge())])];
        return Promise.all(all).finally(release.raise);
      }),
    );
    expect(error.code).toBe("dependency");
    expect(error.message).toContain("diverge (task.000002) failed: Diverged at step 1.");
    expect(error.cause.cause.name).toBe("Diverged");
    expect(on.row("task.000001").state).toBe("done");
  });

  test("a block waits for what it did not await, and fails for a failure that nobody looked at", async () => {
    const on = await here();
    await on.run(async () => {
      let inner: any;
      await block("outer", () => void block("inner", () => void (inner = echo(echo(1))))())();
      expect(inner.state).toBe("done");
      expect((await failureOf(block("careless", () => void diverge())())).name).toBe("Diverged");
      expect(await block("careful", () => diverge().catch(() => "seen"))()).toBe("seen");
    });
    expect(on.row("block.000002").parent).toBe("block.000001");
  });

  test("a block takes its arguments by reference, and its future can be a task's argument", async () => {
    const on = await here();
    const shared = { fn: () => 2 };
    const value = await on.run(() => echo(block("call", (given: typeof shared) => given.fn())(shared)));
    expect(value).toBe(2);
  });

  test("cancelling while a nested task is about to write leaves no file, and is shown once it has stopped", async () => {
    const on = await here();
    const [started, cleaned, written] = [on.flag(), on.flag(), on.flag()];
    const write = task({ name: "write" }, written.raise);
    const prepare = task({ name: "prepare" }, async () => {
      started.raise();
      await new Promise((resolve) => taskContext().signal.addEventListener("abort", resolve));
      expect(on.record.components().map(({ state }) => state)).toEqual(["running", "running", "running"]);
      cleaned.raise();
      await write();
    });
    await on.run(async () => {
      const future = block("outer", () => block("inner", () => prepare().catch(() => write()))())();
      await started.raised();
      future.cancel();
      expect((await failureOf(future)).name).toBe("AbortError");
    });
    expect([cleaned.text(), written.text()]).toEqual(["up", ""]);
    expect(new Set(on.record.components().map(({ state }) => state))).toEqual(new Set(["cancelled"]));
  });

  test("an inline task that ignores its signal is given up after the grace period", async () => {
    const on = await here();
    const deaf = task({ name: "deaf", timeoutMs: 1 }, () => new Promise(() => {}));
    expect((await failureOf(on.run(() => deaf()))).code).toBe("timeout");
  });
});

test("resources.cpus takes that many slots, and nothing overtakes a wide task", async () => {
  const on = await testFlow({ pool: threads({ workers: 2 }) });
  const [started, release] = [on.flag(), on.flag()];
  await on.run(async () => {
    const futures = [hold(started.file, release.file), echo.with({ resources: { cpus: 2 } })(1), echo(2)];
    await started.raised();
    expect(futures.map(({ state }) => state)).toEqual(["running", "pending", "pending"]);
    release.raise();
    await Promise.all(futures);
    const error = await failureOf(echo.with({ resources: { cpus: 3 } })(1));
    expect(error.message).toContain('needs 3 cpus, and the backend "pool" has 2 slots');
  });
  expect(on.row("task.000003").started).toBeGreaterThanOrEqual(on.row("task.000002").finished!);
});

describe("a wrong call names the cause and the fix", () => {
  test.each([
    [{}, "name must be text"],
    [{ name: "a", timeout: 5 }, 'no option "timeout". Its options are name, backend, retry, timeoutMs'],
    [{ name: "a", retry: 3 }, "retry must be an object"],
    [{ name: "a", retry: { maxAttempts: 0 } }, "maxAttempts must be a whole number from 1"],
    [{ name: "a", resources: { cpus: 0.5 } }, "cpus must be a whole number"],
  ])("options %j", (options, message) => {
    expect(() => task(options as any, () => 1)).toThrow(message);
  });

  test("outside a run, on an unknown backend, as a closure in a worker, with a function as argument", async () => {
    expect((await failureOf(echo(1))).message).toContain("outside a run");
    expect(() => taskContext()).toThrow("outside a task");
    const on = await testFlow({ pool: threads({ workers: 1 }) });
    const calls = () => [
      echo.with({ backend: "gpu" })(),
      task({ name: "near" }, () => 1)(),
      echo({ f() {} }),
    ];
    const errors = await on.run(() => Promise.all(calls().map(failureOf)));
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringContaining('"gpu", which is not declared. Use one of "pool"'),
      expect.stringContaining("Define it at the top level of a module"),
      expect.stringContaining("arguments[0].f is a function"),
    ]);
  });
});

test("an error that quotes another machine's stack leaves the run readable", async () => {
  const on = await testFlow({ here: inline() });
  const message = "The service said:\n    at run (file://server/share/main.js:1:1)";
  await failureOf(on.run(() => task({ name: "quote" }, () => Promise.reject(new Error(message)))()));
  expect(on.row("task.000001").error).toMatchObject({ message });
});
