import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { findPython } from "../../../scripts/python.mjs";
import { until, workspace } from "../../../test/workspace.ts";
import { rowsOf } from "./fixtures/traces.ts";

const python = findPython();
/** `to_json()` leaves out the instrumentation scope, and whether a parent is remote. */
const withoutScopes = (rows) =>
  JSON.parse(
    JSON.stringify(rows, (key, value) => (key === "scope" || key === "remoteParent" ? undefined : value)),
  );

test.skipIf(!python)("what Python's SDK sends and what it writes give the same run", async () => {
  const [received, fromLines, fromPretty] = [workspace(), workspace(), workspace()];
  const app = received.start(["open", "--no-open", "--otlp-port", "0"]);
  const address = await until(() => /ENDPOINT=(\S+)/.exec(app.output.stderr)?.[1]);
  const script = path.join(import.meta.dirname, "fixtures/campaign.py");
  const { stderr } = await promisify(execFile)(
    python!,
    ["-W", "ignore::DeprecationWarning", script, address, fromLines.path("trace"), fromPretty.path("trace")],
    {
      env: { ...process.env, no_proxy: "127.0.0.1" },
    },
  );
  expect(stderr).toBe("");
  const [{ id }] = await Promise.all([fromLines.json("import", "trace"), fromPretty.json("import", "trace")]);

  const rows = rowsOf(received.dir, id);
  expect(withoutScopes(rowsOf(fromLines.dir, id))).toEqual(withoutScopes(rows));
  expect(withoutScopes(rowsOf(fromPretty.dir, id))).toEqual(withoutScopes(rows));
  expect(rows.run).toMatchObject({ campaign: "python-campaign", status: "done" });
  expect(rows.spans[0]!.attributes).toEqual({
    seed: "4611686018427387905",
    loss: "NaN",
    grid: [0.5, 1],
    note: "grüß",
  });
  expect(
    rows.work.map(({ uid, name, backend, state, owner, cycle }) => [uid, name, backend, state, owner, cycle]),
  ).toEqual([
    ["cycle.000001", "workflow", null, "done", null, 0],
    ["block.000001", "planner_agent", null, "done", "cycle.000001", 0],
    ["task.000001", "agent_planner", "ai", "done", "block.000001", 0],
    ["task.000002", "agent_planner", "ai", "done", "block.000001", 0],
    ["task.000003", "simulate", "compute (unverified)", "failed", "block.000001", 0],
    ["task.000004", "simulate", "compute (unverified)", "cancelled", "block.000001", 0],
  ]);
  expect(rows.work[4]!.error!.name).toBe("Diverged");
  const passed = { name: "batch_size", passed: true };
  expect(rows.decisions).toMatchObject([
    {
      name: "planner",
      disposition: "accepted",
      attempts: [
        { checks: [passed, { name: "within_bounds", passed: false, reason: "9 is outside" }] },
        { checks: [passed] },
      ],
    },
  ]);
  expect((await received.json("show", id)).usage.run).toMatchObject({ calls: 2, input: 120, output: 12 });
  expect((await received.flowscope("import", fromLines.path("trace"))).stdout).toContain(
    "has all of this already",
  );
  expect(rowsOf(received.dir, id)).toEqual(rows);

  app.child.kill("SIGTERM");
  expect((await app.ended).code).toBe(0);
});
