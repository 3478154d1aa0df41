import type { WorkState } from "../../flow/events.ts";
import { listWork } from "../../store/index/work-lists.ts";
import type { IndexedRun } from "../../store/index/workspace-index.ts";
import type { WorkItem } from "../timeline/item.ts";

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

export function dependenciesOf({ tables }: IndexedRun, mostSingle: number): Dependencies {
  const items = listWork(tables, "components", ({ kind }) => kind !== "action" && kind !== "cycle");
  const byName = items.length > Math.min(mostSingle, MAX_NAMES);
  const idOf = ({ id, name }: WorkItem): string => (byName ? name : id);
  const nodes = new Map<string, Dependencies["nodes"][number]>();
  const edges = new Map<string, Dependencies["edges"][number]>();
  const link = (uid: string | null, target: string, needs: boolean): void => {
    const from = uid === null ? undefined : tables.trace.work.get(uid);
    if (!from) return;
    const source = idOf(from);
    const key = `${source}\0${target}`;
    const edge = edges.get(key) ?? { source, target, count: 0, needs };
    edge.count++;
    edge.needs ||= needs;
    edges.set(key, edge);
  };
  for (const item of items) {
    const [id, { name, state, ran }] = [idOf(item), item];
    let node = nodes.get(id);
    if (!node) nodes.set(id, (node = { id, name, count: 0, state, failed: 0, ms: 0 }));
    node.count++;
    node.ms += ran;
    if (state === "failed") node.failed++;
    if (state !== node.state && STATES.indexOf(state) < STATES.indexOf(node.state)) node.state = state;
    item.dependencies?.forEach((uid) => link(uid, id, true));
    link(item.owner, id, false);
  }
  const drawn = new Set([...nodes.keys()].slice(0, MAX_NAMES));
  return {
    byName,
    nodes: [...nodes.values()].slice(0, MAX_NAMES),
    edges: [...edges.values()].filter(({ source, target }) => drawn.has(source) && drawn.has(target)),
    omitted: nodes.size - drawn.size,
  };
}
