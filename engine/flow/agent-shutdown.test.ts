import { inline, launch, processes, threads } from "flowscope";
import { describe, test, vi } from "vitest";
import { until } from "../../test/workspace.ts";
import { failureOf, loadTasks, testFlow } from "./fixtures/test-flow.ts";

const { Deaf } = loadTasks(import.meta.url, "./fixtures/deaf-agent.mjs");
const { echo } = loadTasks(import.meta.url, "../backends/fixtures/contract-tasks.mjs");
const start = (log: string, peer?: unknown): Promise<any> => launch(Deaf, { args: [log, peer] });

describe.concurrent("onShutdown runs", () => {
  test.for([
    ["hang", "inline", () => inline(), "up deaf down 1"],
    ["hang", "threads", () => threads({ workers: 1 }), "up deaf down 1"],
    ["spin", "processes", () => processes({ workers: 1 }), "up deaf up down 1"],
  ] as const)(
    "on the recorded state, when a cancelled action goes on to %s on %s",
    async ([action, , backend, expected], { expect, onTestFinished }) => {
      const on = await testFlow({ home: backend() }, onTestFinished);
      const log = on.flag();
      const running = failureOf(
        on.run(async () => {
          const agent = await start(log.file);
          await agent.add();
          await agent[action]();
        }),
      );
      await until(() => log.text().includes("deaf"));
      await on.flow.shutdown();
      await running;
      expect(log.text().trim().replaceAll("\n", " ")).toBe(expected);
      expect(on.journal().find(({ t, uid }) => t === "end" && uid === "action.000002").state).toBe(
        "cancelled",
      );
      // A resume makes the action again, so no state may hold its half.
      expect(JSON.stringify(on.journal().map(({ agentState }) => agentState))).not.toMatch(/11\b/);
    },
  );

  test("when another agent's onShutdown left it in such an action", async ({ expect, onTestFinished }) => {
    const on = await testFlow({ home: inline() }, onTestFinished);
    const [log, other] = [on.flag(), on.flag()];
    const running = failureOf(
      on.run(async () => {
        const later = await start(other.file, await start(log.file));
        await later.add();
        await new Promise(() => {});
      }),
    );
    await until(() => on.journal().some(({ t }) => t === "end"));
    await on.flow.shutdown();
    await running;
    expect(log.text()).toBe("up\ndeaf\ndown 0\n");
  });

  test("when the worker was lost after the last action", async ({ expect, onTestFinished }) => {
    const on = await testFlow({ home: processes({ workers: 1 }) }, onTestFinished);
    const log = on.flag();
    const pid = await on.run(async () => {
      const agent = await start(log.file);
      await agent.add();
      return agent.pid();
    });
    process.kill(pid, "SIGKILL");
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 60_000);
    // Its pipes closed before it was reaped, so their ends are heard before this result is.
    await on.run(() => echo(0));
    await on.flow.shutdown();
    expect(log.text()).toBe("up\nup\ndown 1\n");
    expect(on.row("service.000001").state).toBe("done");
  });
});
