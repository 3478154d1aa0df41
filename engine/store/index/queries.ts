import { RUN_KEY, type DecisionRow, type LogRow, type NodeRow, type WorkRow } from "../projection/rows.ts";
import { positionOf } from "./moment.ts";
import { pageOfRows, pageOfWork, startOfPage, type Page } from "./pages.ts";
import type { Condition, Snapshot } from "./snapshot.ts";
import { laneKey, type Lane, type Tallies } from "./tallies.ts";

/** A page as near as this to an end of its lane is read from there, and the lane is not listed. */
const MAX_SKIPPED = 2000;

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

/** `sub` takes in `sub:inner`. */
function inNode(column: string, node: string | null): Condition[] {
  return node === null ? [] : [[`instr(${column} || ':', ?) = 1`, `${node}:`]];
}

export function workConditions(tables: Snapshot, { node, only, from, range }: WorkFilter): Condition[] {
  const conditions = inNode("node", node);
  if (only !== null) conditions.push([only === "retried" ? "starts > 1" : "state = 'failed'"]);
  if (from?.includes(".")) conditions.push(["seq >= ?", positionOf(tables, from) ?? tables.position]);
  else if (from) conditions.push(["step >= ?", Number(from)]);
  if (range !== null) {
    const started = tables.get("run", RUN_KEY)?.started ?? 0;
    conditions.push([
      "submitted <= ? AND (finished IS NULL OR finished >= ?)",
      started + range[1],
      started + range[0],
    ]);
  }
  return conditions;
}

export function workPage(
  tables: Snapshot,
  lane: Lane,
  filter: WorkFilter,
  offset: number,
  limit: number,
): Page<WorkRow> {
  const inLane: Condition = ["lane = ? AND seq < ?", laneKey(lane), tables.position];
  const conditions = workConditions(tables, filter);
  const { total = 0 } = tables.row<Tallies["lanes"]>("lanes", laneKey(lane)) ?? {};
  const start = startOfPage(total, offset, limit);
  const count = Math.max(0, Math.min(limit, total - start));
  const after = Math.max(0, total - start - count);
  if (conditions.length > 0 || Math.min(start, after) > MAX_SKIPPED)
    return pageOfWork(tables, [inLane, ...conditions], offset, limit);
  const [sql, ...values] = tables.where(inLane);
  const query = `SELECT id AS json FROM work WHERE ${sql} ORDER BY seq ${after < start ? "DESC" : ""} LIMIT ? OFFSET ?`;
  const ids = tables.database.selectJson<number>(query, ...values, count, Math.min(start, after));
  return { total, offset: start, rows: tables.workByIds(after < start ? ids.reverse() : ids) };
}

export function decisionPage(
  tables: Snapshot,
  { node, from }: DecisionFilter,
  offset: number,
  limit: number,
): Page<DecisionRow> {
  const conditions: Condition[] = [["name = 'decisions'"], ...inNode("(json ->> 'node')", node)];
  if (from?.includes(".")) {
    const submitted = tables.get("work", from)?.submitted ?? Number.MAX_VALUE;
    conditions.push(["(json ->> 'finished' IS NULL OR json ->> 'finished' >= ?)", submitted]);
  } else if (from !== null) conditions.push(["json ->> 'step' >= ?", Number(from)]);
  return pageOfRows(tables, conditions, offset, limit);
}

export function servicesOf(tables: Snapshot, limit: number): Page<WorkRow> {
  return pageOfWork(tables, [["kind = 'service'"]], 0, limit);
}

export function backendTally(tables: Snapshot, backend: string): Tallies["backends"] {
  return tables.row("backends", backend) ?? { total: 0, pending: 0, running: 0, retried: 0 };
}

export function nodeTallies(tables: Snapshot, graph: string): NodeTally[] {
  const [sql, ...values] = tables.where(["name = 'nodes' AND json ->> 'graph' = ?", graph]);
  // Beside max(), SQLite takes a bare column from the row that holds the maximum.
  return tables.database.select(
    `SELECT json ->> 'node' AS node, count(*) AS runs, sum(json ->> 'state' = 'running') AS running,
       total((json ->> 'finished') - (json ->> 'started')) AS ms, json ->> 'state' AS state, max(seq) AS latest
     FROM rows WHERE ${sql} GROUP BY 1`,
    ...values,
  );
}

/** The other run's work with the same owner, name and arguments. Uids follow timing, so they say nothing. */
export function counterpart(ours: Snapshot, uid: string, theirs: Snapshot): string | null {
  const row = ours.get("work", uid);
  if (!row) return null;
  if (row.kind === "cycle") return theirs.get("work", uid)?.uid ?? null;
  const owner = row.owner === null ? null : counterpart(ours, row.owner, theirs);
  if (row.owner !== null && owner === null) return null;
  return theirs.work(["key = ?", row.key]).find((other) => other.owner === owner)?.uid ?? null;
}

/** What failed only because other work did, or was cut short. */
export function lostWork(tables: Snapshot, limit: number): Page<WorkRow> {
  const caused = "(SELECT json ->> '$.causes[0]' FROM work_json WHERE work_json.id = work.id) IS NOT NULL";
  return pageOfWork(
    tables,
    [["kind IN ('task', 'block')"], [`state = 'cancelled' OR (state = 'failed' AND ${caused})`]],
    0,
    limit,
  );
}

/** The tasks that some owner submitted between two times, inside a span of its own. */
export function tasksInSpans(tables: Snapshot, owner: string | null, from: number, to: number): WorkRow[] {
  return tables.work([
    "spanOwner = ? AND submitted BETWEEN ? AND ? AND kind = 'task'",
    owner ?? "",
    from,
    to,
  ]);
}

export function logsOf(tables: Snapshot, span: string): LogRow[] {
  const [sql, ...values] = tables.where(["name = 'logs' AND json ->> 'span' = ?", span]);
  return tables.database.selectJson(
    `SELECT json FROM rows INDEXED BY logs_by_span WHERE ${sql} ORDER BY seq`,
    ...values,
  );
}

/** The latest decisions to have begun before this work, and come to an outcome: `limit` of its owner's, and as many others. */
export function decisionsBefore(
  tables: Snapshot,
  { owner, submitted }: WorkRow,
  limit: number,
): DecisionRow[] {
  const decided = "name = 'decisions' AND json ->> 'disposition' IS NOT NULL AND json ->> 'started' <= ?";
  return ["=", "!="].flatMap((is) => {
    const owned: Condition = [`coalesce(json ->> 'owner', '') ${is} ?`, owner ?? ""];
    return pageOfRows<DecisionRow>(tables, [[decided, submitted], owned], -1, limit).rows;
  });
}
