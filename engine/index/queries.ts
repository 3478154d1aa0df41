import type { WorkState } from "../flow/events.ts";
import type { DecisionRow, NodeRow, WorkRow } from "../journal/rows.ts";
import type { Parameter } from "./database.ts";
import { laneName, type IndexedTables, type Lane } from "./indexed-tables.ts";

/** A negative offset asks for the last rows, however many there are by then. */
export interface Page<Row> {
  total: number;
  offset: number;
  rows: Row[];
}

export interface WorkFilter {
  /** A node of the graph, with whatever lies inside it. */
  node: string | null;
  only: "retried" | "failed" | null;
  /** Leaves out what came before this step's number or this uid, such as the past that a fork shares. */
  from: string | null;
  /** Milliseconds from the run's start. Keeps what was waiting or running at some time within them. */
  range: [number, number] | null;
}

export interface NodeTally {
  node: string;
  runs: number;
  running: number;
  /** Of the run that started last. */
  state: NodeRow["state"];
}

/** `sub` takes in `sub:inner`. The node is always the second parameter. */
const inNode = (column: string): string => `(?2 IS NULL OR instr(${column} || ':', ?2 || ':') = 1)`;

const ONLY = { retried: "AND retried", failed: "AND state = 'failed'" };

export function workPage(
  tables: IndexedTables,
  lane: Lane,
  { node, only }: WorkFilter,
  offset: number,
  limit: number,
): Page<WorkRow> {
  const where = `run = ?1 AND lane = ?3 AND ${inNode("node")} ${only ? ONLY[only] : ""}`;
  return page(tables, "work", where, [node, laneName(lane)], offset, limit);
}

export function decisionPage(
  tables: IndexedTables,
  node: string | null,
  offset: number,
  limit: number,
): Page<DecisionRow> {
  const where = `run = ?1 AND name = 'decisions' AND ${inNode("(json ->> 'node')")}`;
  return page(tables, "rows", where, [node], offset, limit);
}

/** Of a backend's tasks. Services are left out, since they take no slot. */
export function backendTally(
  { database, number }: IndexedTables,
  backend: string,
): Record<Extract<WorkState, "pending" | "running"> | "retried", number> {
  const [tally = { pending: 0, running: 0, retried: 0 }] = database.select<ReturnType<typeof backendTally>>(
    `SELECT total(state = 'pending') AS pending, total(state = 'running') AS running, total(retried) AS retried
     FROM work WHERE run = ? AND lane = ? AND kind = 'task'`,
    number,
    laneName({ backend }),
  );
  return tally;
}

export function nodeTallies({ database, number }: IndexedTables, graph: string): NodeTally[] {
  // Beside max(), SQLite takes a bare column from the row that holds the maximum.
  return database.select(
    `SELECT json ->> 'node' AS node, count(*) AS runs, sum(json ->> 'state' = 'running') AS running,
       json ->> 'state' AS state, max(seq) AS latest
     FROM rows WHERE run = ? AND name = 'nodes' AND json ->> 'graph' = ? GROUP BY 1`,
    number,
    graph,
  );
}

/** The other run's work with the same owner, name and arguments. Uids follow timing, so they say nothing. */
export function counterpart(ours: IndexedTables, uid: string, theirs: IndexedTables): string | null {
  const row = ours.get("work", uid);
  if (!row) return null;
  if (row.kind === "cycle") return theirs.get("work", uid)?.uid ?? null;
  const owner = row.owner === null ? null : counterpart(ours, row.owner, theirs);
  if (row.owner !== null && owner === null) return null;
  const [match] = theirs.database.select<{ uid: string }>(
    "SELECT uid FROM work WHERE run = ? AND key = ? AND owner IS ?",
    theirs.number,
    row.key,
    owner,
  );
  return match?.uid ?? null;
}

function page<Row>(
  { database, number }: IndexedTables,
  table: "work" | "rows",
  where: string,
  parameters: Parameter[],
  offset: number,
  limit: number,
): Page<Row> {
  const from = `FROM ${table} WHERE ${where}`;
  const [count] = database.select<{ total: number }>(
    `SELECT count(*) AS total ${from}`,
    number,
    ...parameters,
  );
  const total = count?.total ?? 0;
  const start = offset < 0 ? Math.max(0, total - limit) : offset;
  // The inner query skips along the index alone, and never touches the rows before the page.
  const rows = database.selectJson<Row>(
    `SELECT json FROM ${table} WHERE seq IN (SELECT seq ${from} ORDER BY seq LIMIT ? OFFSET ?) ORDER BY seq`,
    number,
    ...parameters,
    limit,
    start,
  );
  return { total, offset: start, rows };
}
