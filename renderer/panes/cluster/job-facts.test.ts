import { expect, test } from "vitest";
import { jobFacts, jobNote } from "./job-facts.ts";

const job = { execution: 1, job: "41_7", node: null, reason: "Priority", requeues: 0, queued: 1000 };
const life = { execution: 1, started: 3000, finished: 5000 };
const facts = (work: any) => jobFacts(work, work.jobs[0], 9000).join(", ").replaceAll(/\s/g, " ");

test("a requeued job has waited since it lost its node", () => {
  const work = { finished: null, history: [life], jobs: [{ ...job, requeues: 1 }] };
  expect(facts(work)).toMatch(/^queued for 4(\.0+)? s: Priority, requeued 1 time$/);
});

test("a job that was cancelled in the queue no longer waits", () => {
  const work = { finished: 4000, history: [], jobs: [job] };
  expect(jobNote(work)).toBe("job 41_7");
  expect(facts(work)).toBe("not seen to start");
});

test("a task that a submit limit holds back is not said to be queued", () => {
  const work = {
    finished: null,
    history: [],
    jobs: [{ ...job, job: null, reason: "submit limit: MaxJobCount" }],
  };
  expect(jobNote(work)).toBe("submit limit: MaxJobCount");
  expect(facts(work)).toMatch(/^waiting for 8(\.0+)? s: submit limit: MaxJobCount, .* no attempt used$/);
});
