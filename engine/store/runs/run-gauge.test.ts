import { expect, test } from "vitest";
import { journal, task, temporaryWorkspace } from "../disk/fixtures/journals.ts";
import { claimRun } from "./owner.ts";
import { RunGauge } from "./run-gauge.ts";
import { RunRecord } from "./run-record.ts";

test("after each record, the progress line has the counts and the unclaimed work that the whole record has", () => {
  const { dir, append } = journal(temporaryWorkspace(), "a");
  const claim = claimRun(dir);
  const [gauge, whole] = [new RunGauge(dir), new RunRecord(dir)];
  const [submit, start] = task(3, { key: 'é","state":"done' }) as [object, object];
  const placed = { t: "placed", at: 3, uid: "task.000003", execution: 1, job: "7", node: null, requeues: 1 };
  const records = [
    ...task(1),
    ...task(2, { retried: true }),
    submit,
    start,
    { ...placed, reason: null },
    { ...placed, reason: "BeginTime" },
    start,
    // Another writer may order the fields otherwise.
    { t: "end", at: 4, uid: "task.000003", value: "no", state: "failed" },
    { t: "unclaimed", at: 5, uids: ["task.000001"] },
    { t: "unclaimed", at: 5, uids: ["task.000002"] },
    { t: "moved", at: 5, uid: "task.000002", owner: null, ordinal: 0 },
  ];
  for (const record of records) {
    append([record]);
    expect(gauge.refresh().run.tasks).toEqual(whole.refresh().run.tasks);
    const superseded = whole.tables.all("work").filter((row) => row.superseded);
    expect(gauge.unclaimed).toEqual(superseded.map(({ uid }) => uid));
  }
  expect(gauge.run.tasks).toMatchObject({ done: 2, failed: 1 });
  expect(gauge.unclaimed).toEqual(["task.000001"]);
  claim.release();
});
