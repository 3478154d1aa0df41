import { expect, test } from "vitest";
import { until } from "../workspace.ts";
import { describeWithPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";

describeWithPython("a Python agent", () => {
  test("keeps a model and arrays through a kill, and repeats no action", async () => {
    const { space, start } = lab({
      top: `const Surrogate = pythonAgent("./sim.py:Surrogate");`,
      run: `
        const surrogate = await launch(Surrogate, { args: [2] });
        for (const x of [0, 1, 2]) await surrogate.learn(x, 3 * x);
        const model = await surrogate.model();
        await py("use")(model);
        fs.writeFileSync("learnt", "yes");
        await raised("go");
        return [await surrogate.predict(10), await surrogate.size()];`,
      files: {
        "sim.py": python`
          import numpy as np
          from sklearn.linear_model import LinearRegression
          from flowscope import Agent
          def log(text):
              with open("log", "a") as lines: print(text, file=lines)
          def use(model): log("use")
          class Surrogate(Agent):
              def __init__(self, width):
                  self.state = {"data": np.empty((0, width)), "model": LinearRegression()}
              def on_startup(self): log(f"up with {len(self.state['data'])}")
              def on_shutdown(self): log("down")
              def learn(self, x, y):
                  log("learn")
                  data = self.state["data"] = np.vstack([self.state["data"], [x, y]])
                  self.state["model"].fit(data[:, :1], data[:, 1])
              def model(self): return self.state["model"]
              async def predict(self, x): return round(self.state["model"].predict([[x]])[0], 6)
              def size(self): return self.state["data"].shape`,
      },
    });
    const first = start();
    await until(() => space.lines("learnt").length > 0);
    first.child.kill("SIGKILL");
    await first.ended;
    space.write("go");
    expect(await space.json("resume", await first.id())).toMatchObject({ result: [30, [3, 2]] });
    expect(space.lines("log")).toEqual(["up with 0", "learn", "learn", "learn", "use", "up with 3", "down"]);
  });

  test("starts again from its last state when its worker dies, and undoes what cannot be recorded", async () => {
    const { result } = lab({
      run: `
        const plain = await launch(pythonAgent("./sim.py:Plain"));
        await plain.set(1);
        await plain.set(true);
        return [await failure(plain.lock()), await failure(plain.die()), await failure(plain.missing()), await plain.get()];`,
      files: {
        "sim.py": python`
          import os, threading
          class Plain:
              def set(self, value): self.value = value
              def get(self): return vars(self)
              def lock(self): self.guard = threading.Lock()
              def die(self):
                  self.value = "lost"
                  os._exit(1)`,
      },
    });
    expect(await result()).toMatchObject([
      { message: expect.stringContaining("self.guard is a lock") },
      { code: "lost_worker" },
      { message: 'The agent Plain has no action "missing". Its actions are: die, get, lock, set.' },
      { value: true },
    ]);
  });

  test("and one in TypeScript are called from either language, and one that a task launched is revived", async () => {
    const { space, outcome } = lab({
      top: `
        class Notes extends Agent { state = []; add(text) { return this.state.push(text); } refuse() { throw new RangeError("No."); } }
        const relay = task({ name: "relay" }, (counter) => counter.add(10));`,
      run: `
        const [counter, caught] = await py("begin")(await launch(Notes));
        if (!fs.existsSync("go")) throw new Error("Not yet.");
        return [caught, await relay(counter)];`,
      files: {
        "sim.py": python`
          from flowscope import Agent, launch
          class Counter(Agent):
              def __init__(self, notes):
                  self.notes, self.state = notes, 0
              def add(self, by):
                  self.state += by
                  return self.state, self.notes.add(str(by)).result()
          def begin(notes):
              counter = launch(Counter, args=[notes]).result()
              counter.add(by=1).result()
              return counter, repr(notes.refuse().exception())`,
      },
    });
    const { id, error } = await outcome();
    expect(error.message).toBe("Not yet.");
    space.write("go");
    expect(await space.json("resume", id)).toMatchObject({ result: ["RangeError('No.')", [11, 2]] });
  });

  test.each(["time.sleep(600)", "task_context().signal; time.sleep(600)"])(
    "shuts down with its state put back when the run is cancelled in %s",
    async (wait) => {
      const { space, start } = lab({
        run: `await (await launch(pythonAgent("./sim.py:Slow"))).work();`,
        files: {
          "sim.py": python`
            import time
            from pathlib import Path
            from flowscope import Agent, task_context
            class Slow(Agent):
                state = "before"
                def work(self):
                    self.state = "half-way"
                    ${wait.replace("time.sleep", 'Path("up").write_text("up"); time.sleep')}
                def on_shutdown(self): Path("down").write_text(self.state)`,
        },
      });
      const run = start();
      await until(() => space.lines("up").length > 0);
      run.child.kill("SIGINT");
      expect((await run.ended).stderr).toContain("is cancelled");
      expect(space.lines("down")).toEqual(["before"]);
    },
  );
});
