import fc from "fast-check";
import { expect, test } from "vitest";
import { criticalPathOf } from "./path-cache.ts";
import { spanPage } from "../spans/span-tree.ts";
import { timelinePicture, timelineSelection } from "./timeline.ts";
import { begin, end, finish, span, start, submit, traced, uid } from "./fixtures/traced.ts";

const picture = (data: any, from: number, to: number, columns: number, more = {}) =>
  timelinePicture(data, { from, to, columns, lanes: [0, 1000], live: false, ...more });
const track = (drawn: ReturnType<typeof picture>, kind: string) =>
  drawn.sections.flatMap(({ tracks }) => tracks).find((one) => one.kind === kind)!;
const tree = (data: any, question = {}) =>
  spanPage(data, { search: "", range: null, folded: [], ...question }, 0, 100).rows.map(
    ({ depth, id }) => `${" ".repeat(depth)}${id}`,
  );

/** Tasks on a backend with no slots: each may need the one before, wait, fail, or be cancelled while it waits. */
const schedules = fc
  .array(
    fc.record({
      at: fc.nat(50),
      needs: fc.boolean(),
      cancelled: fc.boolean(),
      attempts: fc.array(fc.tuple(fc.nat(9), fc.integer({ min: 1, max: 30 }), fc.nat(9)), {
        minLength: 1,
        maxLength: 3,
      }),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((tasks) => {
    const records: any[] = [];
    const sums = { ran: 0, queued: 0, attempts: 0 };
    let [submitted, ended] = [0, 0];
    tasks.forEach(({ at, needs, cancelled, attempts }, n) => {
      const id = uid(n + 1);
      records.push(submit((submitted += at), id, { dependencies: needs && n > 0 ? [uid(n)] : [] }));
      let now = needs ? Math.max(submitted, ended) : submitted;
      attempts.forEach(([wait, ran, delayMs], position) => {
        const last = position === attempts.length - 1;
        sums.queued += wait;
        now += wait;
        if (last && cancelled) return records.push(end((ended = now), id, "cancelled"));
        records.push(start(now, id, { attempt: position + 1 }));
        sums.ran += ran;
        sums.attempts++;
        now += ran;
        records.push(last ? end((ended = now), id) : { t: "retry", at: now, uid: id, error: "no", delayMs });
        now += delayMs;
      });
    });
    records.sort((a, b) => a.at - b.at);
    const duration = records.at(-1).at + 1;
    return { records: [begin(0, "inline", null as never), ...records, finish(duration)], duration, ...sums };
  });

test("in batches of any size, each attempt has one bar, no two overlap, and load and path add up", () => {
  const check = ({ records, duration, ran, queued, attempts }: any, batch: number) => {
    const data = traced(records, batch);
    const drawn = picture(data, 0, duration, 2 * duration);
    const bars = track(drawn, "slots").bars.toSorted((a, b) => a.lane - b.lane || a.start - b.start);
    expect(bars).toHaveLength(attempts);
    expect(bars.filter((bar, n) => bars[n + 1]?.lane === bar.lane && bars[n + 1].start < bar.end!)).toEqual(
      [],
    );

    const { busy, queued: queue } = picture(data, 0, duration, 7).sections[1].backend!;
    const area = (columns: number[]) => (columns.reduce((a, b) => a + b) * duration) / 7;
    expect(Math.abs(area(busy) - ran) + Math.abs(area(queue) - queued)).toBeLessThan(duration / 500);

    const { starts, ends } = criticalPathOf(data, false)!.track;
    expect([duration, ...starts]).toEqual([...ends, 0]);
  };
  fc.assert(fc.property(schedules, fc.integer({ min: 1, max: 40 }), check), { seed: 5, numRuns: 150 });
});

test("a picture of 20,000 tasks is small, and loses neither the one failure nor the selection", () => {
  const ids = Array.from({ length: 20_000 }, (_, n) => uid(n + 1));
  const data = traced([
    begin(0),
    ...ids.map((id) => submit(0, id, { name: "tiny" })),
    ...ids.flatMap((id, n) => [
      start(n, id, { slot: 0 }),
      end(n + 0.5, id, n === 12_345 ? "failed" : "done"),
    ]),
    finish(20_000),
  ]);
  const drawn = picture(data, 0, 20_000, 100);
  expect(drawn.sections.flatMap(({ tracks }) => tracks.flatMap(({ bars }) => bars)).length).toBeLessThan(30);
  expect(track(drawn, "slots").bars.map(({ look, density, start }) => [look, density, start])).toEqual([
    ["done", 0.5, 0],
    ["failed", 0.5, 12_200],
    ["done", 0.5, 12_400],
  ]);
  expect(timelineSelection(data, uid(77))!.bars).toMatchObject([
    { lane: 1, start: 76, end: 76.5 },
    { look: "waiting", start: 0, end: 76 },
  ]);
  expect(track(picture(data, 100, 103, 100), "slots").bars.map(({ id }) => id)).toEqual(ids.slice(100, 103));
  expect(track(picture(data, 100, 103, 100, { lanes: [5, 9] }), "slots").bars).toEqual([]);
});

test("a cluster's job that a resume takes over is one bar, and not a cancelled one", () => {
  const id = uid(1);
  const first = [begin(0, "slurm"), submit(0, id), start(5, id)];
  const drawn = picture(
    traced([...first, begin(50, "slurm"), submit(50, id), start(5, id), end(80, id)], 1),
    0,
    80,
    80,
  );
  const bars = (kind: string) => track(drawn, kind).bars.map(({ look, start, end }) => [look, start, end]);
  expect([bars("slots"), bars("waiting")]).toEqual([[["done", 5, 80]], [["waiting", 0, 5]]]);
});

test("an attempt that holds three slots counts as three", () => {
  const data = traced([
    begin(0, "threads", 4),
    submit(0, uid(1)),
    start(0, uid(1), { slot: 0, slots: 3 }),
    end(10, uid(1)),
  ]);
  expect(picture(data, 0, 10, 2).sections[1].backend!.busy).toEqual([3, 3]);
});

test("a child is shown before its parent has come, and moves under it when it does", () => {
  const early = [begin(0), span("child", "parent", 2, 3), span("stray", "never", 4, 5)];
  expect(tree(traced(early, 1))).toEqual(["run", " child", " stray"]);
  expect(tree(traced([...early, span("parent", null, 1, 6)], 1))).toEqual([
    "run",
    " parent",
    "  child",
    " stray",
  ]);
});

test("spans that name each other as parents stay in the tree", () => {
  expect(tree(traced([begin(0), span("a", "b", 1, 2), span("b", "a", 1, 2), span("c", "c", 3, 4)]))).toEqual([
    "run",
    " a",
    "  b",
    " c",
  ]);
});

test("a search or a range keeps the spans above a match, and a fold hides those below", () => {
  const data = traced([
    begin(0),
    span("a", null, 0, 9),
    span("needle", "a", 1, 2),
    span("b", "a", 5, 6),
    finish(9),
  ]);
  expect(tree(data, { search: " NEEDLE" })).toEqual(["run", " a", "  needle"]);
  expect(tree(data, { range: [4, 7] })).toEqual(["run", " a", "  b"]);
  expect(tree(data, { folded: ["a"] })).toEqual(["run", " a"]);
});
