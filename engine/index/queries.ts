import type { WorkState } from "../flow/events.ts";
import { RUN_KEY, type DecisionRow, type NodeRow, type WorkRow } from "../journal/rows.ts";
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

export type DecisionFilter = Pick<WorkFilter, "node" | "from">;

export interface NodeTally {
  node: string;
  runs: number;
  running: number;
  /** Summed over the runs that have ended. */
  ms: number;
  /** Of the run that started last. */
  state: NodeRow["state"];
}

/** A piece of SQL, and the values for its question marks. Users' text goes only into the values. */
export type Condition = [sql: string, ...values: Parameter[]];

/** `sub` takes in `sub:inner`. */
function inNode(column: string, node: string | null): Condition[] {
  return node === null ? [] : [[`instr(${column} || ':', ?) = 1`, `${node}:`]];
}

export function filterConditions(
  tables: IndexedTables,
  { node, only, from, range }: WorkFilter,
): Condition[] {
  const conditions = inNode("node", node);
  if (only) conditions.push([only === "retried" ? "attempts > 1" : "state = 'failed'"]);
  if (from?.includes(".")) {
    conditions.push(["seq >= (SELECT seq FROM work WHERE run = ? AND uid = ?)", tables.number, from]);
  } else if (from) {
    conditions.push(["step >= ?", Number(from)]);
  }
  if (range) {
    const started = tables.get("run", RUN_KEY)?.started ?? 0;
    conditions.push([
      "submitted <= ? AND coalesce(finished >= ?, 1)",
      started + range[1],
      started + range[0],
    ]);
  }
  return conditions;
}

export function workPage(
  tables: IndexedTables,
  lane: Lane,
  filter: WorkFilter,
  offset: number,
  limit: number,
): Page<WorkRow> {
  return page(
    tables,
    "work",
    [["lane = ?", laneName(lane)], ...filterConditions(tables, filter)],
    offset,
    limit,
  );
}

export function decisionPage(
  tables: IndexedTables,
  { node, from }: DecisionFilter,
  offset: number,
  limit: number,
): Page<DecisionRow> {
  const conditions: Condition[] = [["name = 'decisions'"], ...inNode("(json ->> 'node')", node)];
  if (from !== null && !from.includes(".")) conditions.push(["json ->> 'step' >= ?", Number(from)]);
  return page(tables, "rows", conditions, offset, limit);
}

export function servicesOf(tables: IndexedTables, limit: number): Page<WorkRow> {
  // By uid, so that the index finds them among any number of tasks.
  return page(tables, "work", [["uid BETWEEN 'service.' AND 'service/'"]], 0, limit);
}

/** Of a backend's tasks. Services are left out, since they take no slot. */
export function backendTally(
  { database, number }: IndexedTables,
  backend: string,
): Record<Extract<WorkState, "pending" | "running"> | "retried", number> {
  const [tally = { pending: 0, running: 0, retried: 0 }] = database.select<ReturnType<typeof backendTally>>(
    `SELECT total(state = 'pending') AS pending, total(state = 'running') AS running, total(attempts > 1) AS retried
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
       total((json ->> 'finished') - (json ->> 'started')) AS ms, json ->> 'state' AS state, max(seq) AS latest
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

/** `order` is SQL, and never the user's text. */
export function page<Row>(
  { database, number }: IndexedTables,
  table: "work" | "rows",
  conditions: Condition[],
  offset: number,
  limit: number,
  order = "seq",
): Page<Row> {
  const from = `FROM ${table} WHERE ${["run = ?", ...conditions.map(([sql]) => `(${sql})`)].join(" AND ")}`;
  const values = [number, ...conditions.flatMap(([, ...rest]) => rest)];
  const total =
    database.select<{ total: number }>(`SELECT count(*) AS total ${from}`, ...values)[0]?.total ?? 0;
  const start = offset < 0 ? Math.max(0, total - limit) : offset;
  if (limit === 0 || total === 0) return { total, offset: start, rows: [] };
  // The inner query sorts and skips numbers alone, and never carries the rows before the page.
  const rows = database.selectJson<Row>(
    `SELECT json FROM ${table} WHERE seq IN (SELECT seq ${from} ORDER BY ${order} LIMIT ? OFFSET ?) ORDER BY ${order}`,
    ...values,
    limit,
    start,
  );
  return { total, offset: start, rows };
}
