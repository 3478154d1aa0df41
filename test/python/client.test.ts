import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { isRunning, ROOT, until, workspace, type Workspace } from "../workspace.ts";
import { describeWithPython, testPython } from "./interpreter.ts";
import { lab, python } from "./lab.ts";

const PRELUDE = python`
  import os, signal, sys, threading
  from flowscope import Opaque, RunAborted, RunError, list_runs, open_run, start_run
  def raised(call, *args, **kwargs):
      try: call(*args, **kwargs)
      except BaseException as error: return error
  def engine():
      from flowscope._client.connection import connections
      [connection] = connections._open.values()
      return connection
`;

/** Runs a script that asserts for itself, and gives what it printed. */
async function script(space: Workspace, source: string) {
  space.write("script.py", PRELUDE + source);
  const env = { ...process.env, PYTHONPATH: path.join(ROOT, "python"), FLOWSCOPE_NODE: process.execPath };
  const { stdout } = await promisify(execFile)(testPython, ["script.py"], { cwd: space.dir, env });
  return stdout.trim();
}

describeWithPython("Python's client", () => {
  test("reads values as they were recorded, and runs nothing of them unless asked", async () => {
    const { space, result } = lab({
      run: `
        const made = py("make")(2);
        await py("use")(made);
        await failure(py("fail")());
        return { made: await made, seen: await py("look")() };`,
      files: {
        "sim.py": python`
          from dataclasses import dataclass
          import numpy as np
          from flowscope import RunError, file, list_runs, metric, open_run, task
          open("imported", "w").close()
          @dataclass
          class Point: x: float
          class Model:
              def __reduce__(self): return load, ()
              def __repr__(self): return "<a model>"
          def load():
              open("loaded", "w").close()
              return Model()
          class Diverged(Exception): pass
          @task
          def scale(x, by): return x * by
          def make(n):
              metric("loss", 1.0)
              metric("loss", float("nan"))
              shared = [scale(1.0, by=n).result()]
              return Point(1.0), np.eye(n, dtype="f4"), Model(), shared, shared, file(__file__)
          def use(made): return 1.0
          def fail(): raise Diverged("too hot")
          def look():
              import os
              os.chdir("/")
              run = open_run(list_runs()[0]["id"])
              try: run.result()
              except RunError as error: return [run.status(), str(error)]`,
      },
    });
    expect((await result()).seen).toEqual(["running", "A run cannot wait for its own result."]);
    space.delete("imported");
    space.delete("loaded");
    await script(
      space,
      python`
        import math, time
        import pandas as pd
        from flowscope._client import rows
        run = open_run("last")
        make, use = (next(row for row in run.components() if row["name"] == name) for name in ("make", "use"))
        point, array, model, one, same, kept = make["result"]
        assert repr((point.x, use["result"], one, model)) == "(1.0, 1.0, [2.0], <a model>)"
        assert one is same and array.dtype == "f4" and array.shape == (2, 2) and "Diverged" in kept.text()
        assert use["args"][0][2] == model == run.result()["made"][2] and isinstance(model, Opaque)
        table = pd.DataFrame(run.components()).set_index("name")
        assert table.kwargs["scale"] == {"by": 2} and table.parent["scale"] == make["uid"]
        assert table.error["fail"] == {"name": "Diverged", "message": "too hot"}
        tasks = pd.DataFrame(run.tasks()).set_index("name")
        assert list(tasks.loc["scale", ["args.by", "result"]]) == [2, 2.0] and tasks.error["fail"] == "Diverged: too hot"
        assert tasks["result[0].x"]["make"] == 1.0 and (tasks["result[1]"]["make"] == array).all()
        assert time.time() / 2 < make["submitted"] <= make["history"][0]["finished"] < time.time() * 2
        first, second = (point["value"] for point in run.metrics())
        assert repr(first) == "1.0" and math.isnan(second)
        for given, declared in [
            (run.components(), rows.ComponentRow), (run.components(values=False), rows.ComponentSummary),
            (make["history"], rows.Attempt), (run.metrics(), rows.MetricPoint), (run.spans(), rows.RunSpan),
        ]:
            assert given and all(set(row) == declared.__required_keys__ for row in given), declared
        listed = pd.DataFrame(list_runs(where="status=done loss=nan"))
        assert list(listed.id) == [run.id] and listed["metric.loss"].dtype == float
        assert list_runs(where="tag=paper") == [] and "needs a unit" in str(raised(list_runs, where="duration>5"))
        assert not os.path.exists("imported") and not os.path.exists("loaded")

        point, _, model, *_ = open_run(run.id[:5], unpickle=True).result()["made"]
        assert os.path.exists("imported") and os.path.exists("loaded")
        assert point == sys.modules["sim"].Point(1.0)
        assert 'There is no run "nope"' in str(raised(open_run, "nope"))
        assert "is not a folder" in str(raised(list_runs, workspace="nowhere"))`,
    );
  });

  test("steps and forks a graph", async () => {
    const space = workspace({
      "campaign.ts": `
        import { Annotation, StateGraph } from "@langchain/langgraph";
        import { accept, campaign } from "flowscope";
        import { runGraph } from "flowscope/langgraph";
        import { z } from "zod";
        const graph = (by) => new StateGraph(Annotation.Root({ x: Annotation(), extra: Annotation() }))
          .addNode("add", ({ x }) => ({ x: x + by }))
          .addNode("double", ({ x }) => ({ x: x * 2 }))
          .addEdge("__start__", "add").addEdge("add", "double").compile();
        export default campaign({
          name: "graph",
          settings: z.object({ by: z.number().default(1) }),
          async run({ settings: { by } }) {
            const state = await runGraph(graph(by), { x: 1 });
            if (state.x < 0) throw new RangeError("below zero");
            await accept("size", () => state.x, { checks: { small: (x) => x < 0 }, fallback: () => 0 });
            return { ...state, note: process.env.NOTE };
          },
        });`,
    });
    await script(
      space,
      python`
        from fractions import Fraction
        assert "cannot be 'a'" in str(raised(start_run, "campaign.ts", settings={"by": "a"}))
        os.environ["NOTE"] = "set late"
        run = start_run("campaign.ts", settings={"by": 2.0}, paused=True, key="k")
        assert (run.status(), run.states()) == ("paused", [])
        run.step()
        assert run.states() == [{"step": 0, "cycle": 0, "nodes": ["add"], "state": {"x": 3}}]
        run.continue_()
        assert run.result() == {"x": 6, "note": "set late"}
        [decision] = run.decisions()
        assert (decision["value"], decision["attempts"][0]["value"]) == (0, 6)
        assert decision["attempts"][0]["rejected_by"] == "small"
        assert start_run("campaign.ts", settings={"by": 2.0}, key="k").id == run.id

        part = [Fraction(1, 3)]
        fork = run.fork(at=1, state={"x": -1, "extra": (part, part)})
        error = raised(fork.result)
        assert (type(error).__name__, str(error)) == ("RangeError", "below zero")
        assert "campaign.ts" in error.__notes__[0]
        assert repr(fork.states()[-1]["state"]["extra"]) == "([Fraction(1, 3)], [Fraction(1, 3)])"
        listed = [(row["id"], row["parent"], row["status"], row["settings"]) for row in list_runs()]
        assert listed == [(fork.id, run.id, "failed", {"by": 2}), (run.id, None, "done", {"by": 2})]`,
    );
  });

  test("survives Ctrl-C and the loss of its engine, and its runs survive it", async () => {
    const { space } = lab({
      run: `await raised("go"); return py("which")();`,
      files: { "sim.py": "import sys\ndef which(): return sys.executable" },
    });
    const printed = await script(
      space,
      python`
        from concurrent.futures import ThreadPoolExecutor
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def once_waiting(act):
            def watch(connection):
                while not connection._waiting: os.sched_yield()
                act()
            threading.Thread(target=watch, args=[engine()]).start()
        run = start_run("campaign.ts")
        first = engine()._process.pid
        once_waiting(lambda: os.killpg(0, signal.SIGINT))
        assert type(raised(run.result)) is KeyboardInterrupt
        assert run.status() == "running" and engine()._process.pid == first
        once_waiting(lambda: os.kill(first, signal.SIGKILL))
        assert "before it answered" in str(raised(run.result))

        with ThreadPoolExecutor(4) as pool:
            # It has no step to pause at, and that must hold up no later launch.
            pausing = pool.submit(start_run, "campaign.ts", paused=True)
            while len(list_runs()) < 2: pass
            unpaused = open_run("last")
            other = start_run("campaign.ts")
            unpaused.cancel()
            waiting = pool.submit(other.result)
            assert set(pool.map(lambda _: run.status(), range(20))) == {"running"}
            other.cancel()
            assert type(waiting.exception()) is RunAborted and pausing.result().id == unpaused.id
        print(run.id, engine()._process.pid)`,
    );
    const [id, engine] = printed.split(" ");
    await until(() => !isRunning(engine));
    space.write("go");
    expect(await script(space, `print(open_run("${id}").result() == sys.executable)`)).toBe("True");
  });
});
