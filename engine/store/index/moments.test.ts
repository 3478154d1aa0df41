import fs from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import fc from "fast-check";
import { expect, test } from "vitest";
import { begin, end, finish, span, start, submit, uid } from "../../views/timeline/fixtures/traced.ts";
import { dependenciesOf } from "../../views/panes/dependencies.ts";
import { journal, temporaryWorkspace } from "../disk/fixtures/journals.ts";
import { readJournal } from "../journal/journal-file.ts";
import { MemoryTables } from "../projection/memory-tables.ts";
import { project } from "../projection/project.ts";
import { Database } from "./database.ts";
import { indexedRun } from "./indexed-run.ts";
import { RunIndexer } from "./indexer.ts";
import { backendTally, workPage } from "./queries.ts";
import { Snapshot } from "./snapshot.ts";
import { runSource } from "../runs/run-record.ts";

const NO_FILTER = { node: null, only: null, from: null, range: null };

/** Each takes the time, a number below 6 and the work so far. */
const EVENTS = {
  submit: (at, n, uids) => {
    const [earlier] = uids.slice(n);
    const more = {
      name: `name ${n % 3}`,
      ...(earlier && (n % 2 ? { owner: earlier } : { dependencies: [earlier] })),
    };
    return [submit(at, uid(uids.push(uid(uids.length + 1))), more)];
  },
  start: (at, n, uids) => uids.slice(n, n + 1).map((id) => start(at, id, { attempt: at })),
  end: (at, n, uids) => uids.slice(n, n + 1).map((id) => end(at, id, at % 3 ? "done" : "failed")),
  move: (at, n, uids) =>
    uids.slice(n + 1, n + 2).map((id) => ({ t: "moved", at, uid: id, owner: at % 2 ? uids[0] : null })),
  step: (at, n) => [{ t: "step", at, step: n, cycle: 0, graphState: { at } }],
  span: (at, n) => [span(`span ${n}`, null, at, at % 2 ? at : undefined)],
  metric: (at, n) => [{ t: "metric", at, name: "energy", step: n, value: at }],
  resume: (at, n) => [...(n % 2 ? [finish(at)] : []), begin(at)],
} satisfies Record<string, (at: number, n: number, uids: string[]) => object[]>;

const kinds = fc.constantFrom(
  ...(["submit", "submit", "end", ...Object.keys(EVENTS)] as (keyof typeof EVENTS)[]),
);
const events = fc.array(fc.record({ kind: kinds, n: fc.nat(5), boundary: fc.nat(6) }), {
  minLength: 10,
  maxLength: 60,
  size: "max",
});

function expectSame(data: any, records: any[]) {
  const memory = new MemoryTables();
  project(records, memory, data.values);
  for (const table of ["run", "work", "steps", "spans", "metrics", "halts"] as const)
    expect(data.tables.all(table), table).toEqual(JSON.parse(JSON.stringify(memory.all(table))));
  const work = memory.all("work");
  const count = (holds: (row: (typeof work)[number]) => boolean) => work.filter(holds).length;
  expect(backendTally(data.tables, "pool")).toEqual({
    total: work.length,
    pending: count(({ state }) => state === "pending"),
    running: count(({ state }) => state === "running"),
    retried: count(({ history }) => history.length > 1),
  });
  const last = workPage(data.tables, { backend: "pool" }, NO_FILTER, -1, 2);
  expect([last.total, ...last.rows.map((row) => row.uid)]).toEqual([
    work.length,
    ...work.slice(-2).map((row) => row.uid),
  ]);
  const links = work.flatMap(({ name, owner, dependencies }) =>
    [...dependencies, ...(owner ? [owner] : [])].map(
      (source) => `${memory.get("work", source)!.name} to ${name}`,
    ),
  );
  const { edges } = dependenciesOf(data, 0);
  expect(
    edges.flatMap(({ source, target, count }) => Array<string>(count).fill(`${source} to ${target}`)).sort(),
  ).toEqual(links.sort());
}

test("at any moment, asked for in any order, the index has the rows that the journal up to there gives", async () => {
  const workspace = temporaryWorkspace();
  const check = async (happened: any[], order: number[]) => {
    const { dir, append } = journal(workspace, "run");
    const source = { ...runSource(dir), isOwned: () => true };
    const database = new Database(new DatabaseSync(":memory:")).createTables("test");
    let indexer = new RunIndexer(source, database);
    const ask = (name: string) => {
      if (!indexer.tables.current) indexer = new RunIndexer(source, database);
      const present = new Snapshot(database, indexer.refresh().tables.position, crypto.randomUUID());
      const addBoundary = (position: number) => RunIndexer.addBoundary(source, database, position);
      return indexedRun(name, { present, files: source.files, progress: 1, problem: null, addBoundary });
    };
    const uids: string[] = [];
    for (const [at, { kind, n, boundary }] of happened.entries()) {
      append(EVENTS[kind](at + 2, n, uids));
      if (boundary === 0) await ask(`run/${uids.at(-2) ?? 0}`);
    }
    const records: any[] = [...readJournal(dir)];
    const cuts = records.flatMap((record, index): [string, number][] => {
      if (record.t === "submit") return [[record.uid, index]];
      const first = records.findIndex(({ t, step }) => t === "step" && step === record.step);
      return record.t === "step" ? [[String(record.step), first + 1]] : [];
    });
    for (const [moment, cut] of [...order.flatMap((index) => cuts.slice(index, index + 1)), ...cuts])
      expectSame(await ask(`run/${moment}`), records.slice(0, cut));
    expectSame(await ask("run"), records);
    database.close();
    fs.rmSync(dir, { recursive: true });
  };
  await fc.assert(fc.asyncProperty(events, fc.array(fc.nat(20), { maxLength: 8 }), check), {
    seed: 3,
    numRuns: 60,
  });
});
