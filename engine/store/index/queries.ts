import type { DecisionRow, NodeRow, WorkRow } from "../projection/rows.ts";
import { hashOfKey, type WorkItem } from "../../views/timeline/item.ts";
import type { BackendTracks } from "../../views/timeline/trace.ts";
import type { Parameter } from "./database.ts";
import type { IndexedTables, Lane } from "./indexed-tables.ts";
import { listWork, pageOfWork } from "./work-lists.ts";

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

export function passing({ trace }: IndexedTables, filter: WorkFilter): (item: WorkItem) => boolean {
  const { node, only, from, range } = filter;
  const first = from?.includes(".") ? (trace.work.get(from)?.position ?? Infinity) : 0;
  const step = from && !from.includes(".") ? Number(from) : null;
  const [start = -Infinity, end = Infinity] = range?.map((ms) => trace.root.start + ms) ?? [];
  const inside = `${node}:`;
  return (item) =>
    (node === null || item.node === node || item.node?.startsWith(inside) === true) &&
    (only === null || (only === "retried" ? item.starts > 1 : item.state === "failed")) &&
    item.position >= first &&
    (step === null || (item.step ?? -1) >= step) &&
    (range === null || (item.start <= end && item.end >= start));
}

export function workPage(
  tables: IndexedTables,
  lane: Lane,
  filter: WorkFilter,
  offset: number,
  limit: number,
): Page<WorkRow> {
  const passes = passing(tables, filter);
  const inLane = ({ kind, backend, service }: WorkItem): boolean =>
    "backend" in lane
      ? (kind === "task" || kind === "service") && backend === lane.backend
      : kind === "action" && service === lane.service;
  const listed = listWork(tables, [lane, filter], (item) => inLane(item) && passes(item));
  return pageOfWork(tables, listed, offset, limit);
}

export function decisionPage(
  tables: IndexedTables,
  { node, from }: DecisionFilter,
  offset: number,
  limit: number,
): Page<DecisionRow> {
  const conditions: Condition[] = [["name = 'decisions'"], ...inNode("(json ->> 'node')", node)];
  if (from?.includes(".")) {
    const submitted = tables.get("work", from)?.submitted ?? Number.MAX_VALUE;
    conditions.push(["(json ->> 'finished' IS NULL OR json ->> 'finished' >= ?)", submitted]);
  } else if (from !== null) conditions.push(["json ->> 'step' >= ?", Number(from)]);
  return page(tables, conditions, offset, limit);
}

export function servicesOf(tables: IndexedTables, limit: number): Page<WorkRow> {
  return pageOfWork(
    tables,
    listWork(tables, "services", ({ kind }) => kind === "service"),
    0,
    limit,
  );
}

export function backendTally({ trace }: IndexedTables, backend: string): BackendTracks["tally"] {
  return trace.tracksOf(backend).tally;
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
  const hash = hashOfKey(row.key);
  for (const item of theirs.trace.work.values()) {
    if (item.keyHash === hash && item.owner === owner && theirs.rowOf(item).key === row.key) return item.id;
  }
  return null;
}

/** Of any table but that of work. `order` is SQL, and never the user's text. */
export function page<Row>(
  { database, number }: IndexedTables,
  conditions: Condition[],
  offset: number,
  limit: number,
  order = "seq",
): Page<Row> {
  const from = `FROM rows WHERE ${["run = ?", ...conditions.map(([sql]) => `(${sql})`)].join(" AND ")}`;
  const values = [number, ...conditions.flatMap(([, ...rest]) => rest)];
  const total =
    database.select<{ total: number }>(`SELECT count(*) AS total ${from}`, ...values)[0]?.total ?? 0;
  const start = offset < 0 ? Math.max(0, total - limit) : offset;
  if (limit === 0 || total === 0) return { total, offset: start, rows: [] };
  // The inner query sorts and skips numbers alone, and never carries the rows before the page.
  const rows = database.selectJson<Row>(
    `SELECT json FROM rows WHERE seq IN (SELECT seq ${from} ORDER BY ${order} LIMIT ? OFFSET ?) ORDER BY ${order}`,
    ...values,
    limit,
    start,
  );
  return { total, offset: start, rows };
}
