import type { WorkState } from "../../flow/events.ts";
import type { Snapshot } from "../../store/index/snapshot.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { countedOf, type Tallies } from "../../store/index/tallies.ts";

const MAX_NAMES = 100;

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

/** A node shows the first of these that any of its work is in. */
const STATES: WorkState[] = ["running", "pending", "failed", "done", "cancelled"];

export function dependenciesOf({ tables }: IndexedRun, maxSingle: number): Dependencies {
  const names = tables.rows<Tallies["names"]>("names").filter(({ count }) => count > 0);
  const byName = names.reduce((sum, { count }) => sum + count, 0) > Math.min(maxSingle, MAX_NAMES);
  const { nodes, edges } = byName ? gathered(tables, names.slice(0, MAX_NAMES)) : single(tables);
  const drawn = new Set(nodes.map(({ id }) => id));
  return {
    byName,
    nodes,
    edges: edges.filter(({ source, target }) => drawn.has(source) && drawn.has(target)),
    omitted: byName ? names.length - nodes.length : 0,
  };
}

function gathered(tables: Snapshot, names: Tallies["names"][]): Pick<Dependencies, "nodes" | "edges"> {
  const nodes = names.map((tally) => {
    const { name, count, failed, ms } = tally;
    return { id: name, name, count, state: STATES.find((state) => tally[state] > 0) ?? "done", failed, ms };
  });
  const links = tables.rows<Tallies["links"]>("links").filter(({ count }) => count > 0);
  return { nodes, edges: links.map((link) => ({ ...link, needs: link.needs > 0 })) };
}

function single(tables: Snapshot): Pick<Dependencies, "nodes" | "edges"> {
  const rows = tables.work(["kind NOT IN ('action', 'cycle')"]);
  const nodes = rows.map((row) => {
    const { uid: id, name, state } = row;
    return { id, name, count: 1, state, failed: Number(state === "failed"), ms: countedOf(row).ran };
  });
  const edges = rows.flatMap(({ uid: target, owner, dependencies }) => {
    const sources = owner === null ? dependencies : [...dependencies, owner];
    return [...new Set(sources)].map((source) => {
      const count = sources.filter((one) => one === source).length;
      return { source, target, count, needs: dependencies.includes(source) };
    });
  });
  return { nodes, edges };
}
