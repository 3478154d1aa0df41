import type { WorkState } from "../../flow/events.ts";
import { parseUid, uidOf } from "../../flow/uid.ts";
import type { Condition, Snapshot } from "../../store/index/snapshot.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { countedOf, type Tallies } from "../../store/index/tallies.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { orderOfNames, predecessors } from "./work-order.ts";

const MAX_NAMES = 100;
/** The order of names is read from the run's first tasks and blocks, and from those before each name's first. */
const FIRST_ROWS = 150;
const ROWS_BEFORE = 8;
/** With more arrows of order than this to a box, single boxes are a tangle. */
const MAX_ORDER_PER_NODE = 2;
const DRAWN: Condition = ["kind NOT IN ('action', 'cycle')"];

/** What stands in for the graph of a campaign that has none. */
export interface Dependencies {
  /** Whether each id is a name, and not a uid. */
  byName: boolean;
  nodes: { id: string; name: string; count: number; state: WorkState; failed: number; ms: number }[];
  /**
   * A source `feeds` a target its result, or `starts` it. One that only `precedes` it had ended when the target was
   * asked for, which says nothing of data, and is not counted.
   */
  edges: { source: string; target: string; count: number; relation: "feeds" | "starts" | "precedes" }[];
  /** Names that there was no room for. */
  omitted: number;
}

type Drawing = Pick<Dependencies, "nodes" | "edges">;

/** A node shows the first of these that any of its work is in. */
const STATES: WorkState[] = ["running", "pending", "failed", "done", "cancelled"];

export function dependenciesOf({ tables }: IndexedRun, maxSingle: number): Dependencies {
  const names = tables.rows<Tallies["names"]>("names").filter(({ count }) => count > 0);
  const few = names.reduce((sum, { count }) => sum + count, 0) <= Math.min(maxSingle, MAX_NAMES);
  const singly = few ? single(tables) : undefined;
  const { nodes, edges } = singly ?? gathered(tables, names.slice(0, MAX_NAMES));
  const drawn = new Set(nodes.map(({ id }) => id));
  return {
    byName: !singly,
    nodes,
    edges: edges.filter(({ source, target }) => drawn.has(source) && drawn.has(target)),
    omitted: singly ? 0 : names.length - nodes.length,
  };
}

function gathered(tables: Snapshot, names: Tallies["names"][]): Drawing {
  const nodes = names.map((tally) => {
    const { name, count, failed, ms } = tally;
    return { id: name, name, count, state: STATES.find((state) => tally[state] > 0) ?? "done", failed, ms };
  });
  const links = tables.rows<Tallies["links"]>("links").filter(({ count }) => count > 0);
  const edges: Drawing["edges"] = links.map(({ needs, ...link }) => ({
    ...link,
    relation: needs > 0 ? "feeds" : "starts",
  }));
  return { nodes, edges: [...edges, ...orderEdges(orderOfNames(sampleOf(tables, names)), edges)] };
}

function single(tables: Snapshot): Drawing | undefined {
  const rows = tables.work(DRAWN);
  const nodes = rows.map((row) => {
    const { uid: id, name, state } = row;
    return { id, name, count: 1, state, failed: Number(state === "failed"), ms: countedOf(row).ran };
  });
  const edges = rows.flatMap(({ uid: target, owner, dependencies }): Drawing["edges"] => {
    const sources = owner === null ? dependencies : [...dependencies, owner];
    return [...new Set(sources)].map((source) => {
      const count = sources.filter((one) => one === source).length;
      return { source, target, count, relation: dependencies.includes(source) ? "feeds" : "starts" };
    });
  });
  // What is fed has its place in the picture already.
  const unfed = rows.filter(({ dependencies }) => dependencies.length === 0);
  const pairs = unfed.flatMap((row) =>
    predecessors(row, rows).map(({ uid }): [string, string] => [uid, row.uid]),
  );
  const order = orderEdges(pairs, edges);
  return order.length > MAX_ORDER_PER_NODE * nodes.length
    ? undefined
    : { nodes, edges: [...edges, ...order] };
}

function orderEdges(pairs: [string, string][], known: Drawing["edges"]): Drawing["edges"] {
  const linked = new Set(known.map(({ source, target }) => JSON.stringify([source, target])));
  const unlinked = pairs.filter((pair) => !linked.has(JSON.stringify(pair)));
  return unlinked.map(([source, target]) => ({ source, target, count: 0, relation: "precedes" }));
}

/** By their uids, so that no run's work is scanned. */
function sampleOf(tables: Snapshot, names: Tallies["names"][]): WorkRow[] {
  if (names.length < 2) return [];
  const upTo = (uid: string, count: number): string[] => {
    const { kind, number } = parseUid(uid);
    return [
      uid,
      ...Array.from({ length: Math.min(count, number) || 0 }, (_, back) => uidOf(kind, number - back)),
    ];
  };
  const uids = new Set([
    ...(["task", "block"] as const).flatMap((kind) => upTo(uidOf(kind, FIRST_ROWS), FIRST_ROWS)),
    ...names.flatMap(({ first }) => upTo(first, ROWS_BEFORE)),
  ]);
  return tables.work(["uid IN (SELECT value FROM json_each(?))", JSON.stringify([...uids])]);
}
