import { Agent, block, inline, launch, processes, threads } from "flowscope";
import { describe, expect, test } from "vitest";
import { failureOf, loadTasks, testFlow } from "./fixtures/test-flow.ts";

const { Counter, addTo, addThenFail, launchOne, localClass } = loadTasks(
  import.meta.url,
  "./fixtures/agents.mjs",
);
const { echo, spin } = loadTasks(import.meta.url, "../backends/fixtures/contract-tasks.mjs");
const counter = (options = {}, backend?: string): Promise<any> =>
  launch(Counter, { args: [options], backend });

describe.each([
  ["inline", () => inline()],
  ["threads", () => threads({ workers: 1 })],
])("agents on %s", (_name, backend) => {
  test("calls queue until start-up ends, and run one at a time in order", async () => {
    const on = await testFlow({ home: backend() });
    const gate = on.flag();
    await on.run(async () => {
      const agent = await counter({ gate: gate.file });
      const calls = [1, 2, 3].map((by) => agent.add(by));
      await echo(0);
      expect(calls.map(({ state }) => state)).toEqual(["pending", "pending", "pending"]);
      gate.raise();
      expect(await Promise.all(calls)).toEqual([1, 3, 6]);
    });
  });

  test("more agents than workers start, and call each other, from a block and through tasks", async () => {
    const on = await testFlow({ home: backend() });
    await on.run(async () => {
      const [a, b, c] = [await counter(), await counter(), await launchOne()];
      expect(await block("relay", () => a.relay(b, c))()).toBe(1);
      expect(await a.relayByTask(c)).toBe(2);
      expect(await c.add(echo(3))).toBe(5);
    });
  });

  test("an action's error reaches its caller, and a state that cannot be recorded is undone", async () => {
    const on = await testFlow({ home: backend() });
    await on.run(async () => {
      const agent = await counter();
      await agent.add(1);
      const error = await failureOf(agent.refuse());
      expect(error).toBeInstanceOf(RangeError);
      expect(error).toMatchObject({ message: "Out of range.", limit: 3 });
      expect((await failureOf(agent.spoil())).message).toContain("state.model is a function");
      expect(await agent.add(1)).toBe(2);
    });
  });

  test("a circle of waiting actions fails and names the circle", async () => {
    const on = await testFlow({ home: backend() });
    await on.run(async () => {
      const [a, b] = [await counter(), await counter()];
      for (const call of [() => a.relay(a), () => a.relay(b, a), () => a.relayByTask(a)])
        expect((await failureOf(call())).message).toMatch(/Counter\.add can never run.*relay.* → action add/);
      const [x, y] = [on.flag().file, on.flag().file];
      const crossed = await Promise.allSettled([a.relayAfter(x, y, b), b.relayAfter(y, x, a)]);
      expect(crossed.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    });
  });

  test("a retry of the caller does not apply its action twice", async () => {
    const on = await testFlow({ home: backend() });
    await on.run(async () => {
      const agent = await counter();
      expect([await addThenFail(agent), await agent.add(0)]).toEqual([1, 1]);
    });
  });

  test("a start-up that fails is the cause of every call's failure", async () => {
    const on = await testFlow({ home: backend() });
    await on.run(async () => {
      const agent = await counter({ broken: "start" });
      for (const error of [await failureOf(agent.add(1)), await failureOf(agent.add(2))]) {
        expect(error.code).toBe("dependency");
        expect(error.cause.message).toBe("No model file.");
      }
    });
  });

  test("shutdown runs every onShutdown, latest first, past one that throws; later calls fail", async () => {
    const on = await testFlow({ home: backend() });
    const log = on.flag();
    const first = await on.run(async () => {
      const a = await counter({ log: log.file, name: "a" });
      await a.remember(await counter({ log: log.file, name: "b", peer: a, broken: "stop" }));
      return a;
    });
    expect(await first.add(4)).toBe(4);
    await on.flow.shutdown();
    expect(log.text()).toMatch(/^b 0 saw 4\na 4 Counter\.add was called after the agent had shut down/);
    expect((await failureOf(on.record.result())).message).toBe("Could not save.");
    expect((await failureOf(first.add(1))).message).toContain("after its run had shut down");
  });

  test("a cancelled run still runs onShutdown", async () => {
    const on = await testFlow({ home: backend() });
    const [log, started] = [on.flag(), on.flag()];
    const running = failureOf(
      on.run(async () => (await counter({ log: log.file })).wait(started.file, on.flag().file)),
    );
    await started.raised();
    await on.flow.shutdown();
    expect((await running).name).toBe("AbortError");
    expect(log.text()).toBe("counter 0\n");
  });
});

test("a busy action stalls no task, and a task ended by force kills no agent", async () => {
  const on = await testFlow({ home: threads({ workers: 1 }) });
  const [acting, release, spinning] = [on.flag(), on.flag(), on.flag()];
  await on.run(async () => {
    const agent = await counter();
    const busy = agent.wait(acting.file, release.file);
    await acting.raised();
    const stubborn = spin(spinning.file);
    await spinning.raised();
    stubborn.cancel();
    await failureOf(stubborn);
    release.raise();
    await busy;
    expect(await addTo(agent, 2)).toBe(2);
  });
  expect(on.row("service.000001").attempts).toBe(1);
});

test("an agent whose process dies fails that action, and starts again from its recorded state", async () => {
  const on = await testFlow({ home: processes({ workers: 1 }) });
  await on.run(async () => {
    const agent = await counter();
    const [before, crash, after] = [agent.add(1), agent.crash(), agent.add(1)];
    expect((await failureOf(crash)).code).toBe("lost_worker");
    expect([await before, await after]).toEqual([1, 2]);
  });
});

test("a class inside a function runs inline, and elsewhere is refused with the fix", async () => {
  const on = await testFlow({ away: threads({ workers: 1 }), home: inline() });
  const Local = localClass();
  await on.run(async () => {
    const local: any = await launch(Local, { backend: "home" });
    expect(await local.one()).toBe(1);
    const away = launch(Local).then((handle: any) => handle.one());
    expect((await failureOf(away)).message).toMatch(/Local.*inline\(\)/);
    expect((await failureOf(launch(Local, { backend: "gpu" }))).message).toContain(
      '"gpu", which is not declared',
    );
  });
});

test("an agent whose handle could never be awaited is refused", async () => {
  class Steps extends Agent {}
  Reflect.set(Steps.prototype, "then", () => {});
  await expect(launch(Steps)).rejects.toThrow('Steps has a method "then"');
});

test("a future that was not awaited, and a handle's state, fail where they are used", async () => {
  const on = await testFlow({ home: inline() });
  await on.run(async () => {
    const agent = await counter();
    expect(() => agent.add(1) < 2).toThrow("Await it first");
    expect(() => agent.state).toThrow("Add a method");
  });
});
