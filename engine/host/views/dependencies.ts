import type { WorkState } from "../../flow/events.ts";
import type { IndexedRun } from "../../index/workspace-index.ts";

const MOST_NAMES = 100;

/** What stands in for the graph of a campaign that has none. */
export interface Dependencies {
  /** Whether each id is a name, and not a uid. */
  byName: boolean;
  nodes: { id: string; name: string; count: number; state: WorkState; failed: number; ms: number }[];
  /** A target needs its source's result, or else was started by it. */
  edges: { source: string; target: string; count: number; needs: boolean }[];
  /** Names that there was no room for. */
  omitted: number;
}

const DRAWN = "kind IN ('task', 'block', 'service')";

export function dependenciesOf(
  { tables: { database, number } }: IndexedRun,
  mostSingle: number,
): Dependencies {
  const byName =
    database.select(
      `SELECT 1 FROM work WHERE run = ? AND ${DRAWN} LIMIT 1 OFFSET ?`,
      number,
      Math.min(mostSingle, MOST_NAMES),
    ).length > 0;
  const id = byName ? "name" : "uid";
  const nodes = database.select<Dependencies["nodes"][number]>(
    `SELECT ${id} AS id, name, count(*) AS count, sum(state = 'failed') AS failed, total(ran) AS ms,
       CASE WHEN max(state = 'running') THEN 'running' WHEN max(state = 'pending') THEN 'pending'
         WHEN max(state = 'failed') THEN 'failed' WHEN max(state = 'done') THEN 'done' ELSE 'cancelled' END AS state
     FROM work WHERE run = ? AND ${DRAWN} GROUP BY 1 ORDER BY min(seq)`,
    number,
  );
  const edges = database.select<Dependencies["edges"][number]>(
    `SELECT source.${id} AS source, link.target, count(*) AS count, max(link.needs) AS needs FROM (
       SELECT need.value AS uid, ${id} AS target, 1 AS needs FROM work, json_each(work.needs) AS need
         WHERE run = ?1 AND work.needs IS NOT NULL
       UNION ALL SELECT owner, ${id}, 0 FROM work WHERE run = ?1 AND owner IS NOT NULL AND ${DRAWN}
     ) AS link CROSS JOIN work AS source ON source.run = ?1 AND source.uid = link.uid GROUP BY 1, 2`,
    number,
  );
  const drawn = new Set(nodes.slice(0, MOST_NAMES).map((node) => node.id));
  return {
    byName,
    nodes: nodes.slice(0, MOST_NAMES),
    edges: edges
      .filter(({ source, target }) => drawn.has(source) && drawn.has(target))
      .map((edge) => ({ ...edge, needs: Boolean(edge.needs) })),
    omitted: nodes.length - drawn.size,
  };
}
